#pragma once

#include "operate/tune/scenario_simulator.hpp"
#include "operate/tune/stage_runner.hpp"
#include "operate/tune/weighing.hpp"

namespace ibccsweep::tuning {

/// All that an answer rests on.
struct Evidence {
  Weighing weighing;
  Results results;    ///< those of the last stage
  Strings sentences;  ///< on what was measured
  Strings notes;
  std::optional<std::string> obstacle_to_cc;
  std::optional<std::size_t>
      noisy_rounds;  ///< If set, so many rounds could not tell whether a remedy passes.
};

/// What the stages of a tuning work with.
struct Workbench {
  const TuneRequest& request;
  const TunedFabric& fabric;
  const RemedyConfigs& configs;
  Simulate simulate;
  WeighingPlan plan;
  StageRunner stages;
};

/// Lets the site decide among the remedies that the model has weighed. Returns nothing if its hosts
/// cannot send any scenario that has a target. Throws TimeIsUp if the window closes.
std::optional<Evidence> tune_on_site(Workbench& bench, Weighing simulated);

}  // namespace ibccsweep::tuning
