#pragma once

#include <optional>
#include <string>

#include "results/index/trial.hpp"
#include "support/process/job_registry.hpp"
#include "sweep/testbed/testbed.hpp"

namespace ibccsweep {

/// Runs the campaign's hooks, in its directory, with the run's facts in `IBCCSWEEP_` variables.
class Hooks {
 public:
  Hooks(const Campaign& campaign, Path results, JobRegistry& jobs)
      : campaign_(campaign), results_(std::move(results)), jobs_(jobs) {}

  /// Runs the hook, if the campaign has it. Returns a message if the hook fails.
  [[nodiscard]] std::optional<std::string> run(Hook hook, const Trial* trial,
                                               EnvironmentChanges environment = {}) const;
  /// Runs a hook whose failure does not affect the run, and only logs that failure.
  void notify(Hook hook, const Trial* trial, EnvironmentChanges environment = {}) const;

 private:
  const Campaign& campaign_;
  Path results_;
  JobRegistry& jobs_;
};

}  // namespace ibccsweep
