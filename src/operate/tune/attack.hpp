#pragma once

#include "operate/tune/appraiser.hpp"
#include "operate/tune/scenario_builder.hpp"

namespace ibccsweep::tuning {

/// Traffic that an attack has tried, and the greatest loss in it.
struct Harm {
  JobMix mix;
  Scenario scenario;
  Change worst;
  bool took_longer_look = false;
};

struct AttackResult {
  std::vector<Harm> worst;  ///< the few most harmful, the worst first
  Change most_room;  ///< of all jobs that only made room for another, the one that gave up most
  unsigned tried = 0;
};

/// Searches for the traffic that `remedy` harms most. It draws mixes of jobs at random, and then
/// varies the most harmful. It stops early once it has found a loss beyond the tolerance. Attacks
/// with another `number` draw other mixes.
AttackResult attack(const Remedy& remedy, const Appraiser& appraiser,
                    const ScenarioBuilder& builder, unsigned number, unsigned draws);

}  // namespace ibccsweep::tuning
