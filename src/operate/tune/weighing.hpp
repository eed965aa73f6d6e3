#pragma once

#include "operate/tune/attack.hpp"
#include "operate/tune/settings_search.hpp"

namespace ibccsweep::tuning {

/// Which remedies there are to weigh, and with how much effort.
struct WeighingPlan {
  const TuningSpace* space = nullptr;  ///< It is null if CC cannot act on this fabric.
  std::vector<Candidate> first_guesses;
  bool can_move_storage = false;
  std::size_t rivals = 0;
  unsigned budget = 0;
  std::function<std::uint64_t()> hops;  ///< It counts the hops that have been simulated so far.
};

/// What the model says of each remedy.
struct Weighing {
  std::vector<Appraisal> options;  ///< Today's settings come first.
  std::vector<SettingsSearch::Rating> leaders;
  bool is_today_worse_than_off = false;
  std::vector<Scenario> scenarios;  ///< with those that attacks have found
  Strings unsettled_today;
  std::map<Remedy, Change> most_room;  ///< as the attack on each remedy has found it
  std::size_t trials = 0;
  unsigned attacks = 0;
  unsigned mixes = 0;  ///< of all attacks together

  /// The tuned CC among the options, or else any that `space` has.
  [[nodiscard]] Candidate best_candidate(const TuningSpace& space) const {
    for (const Appraisal& option : options) {
      if (option.remedy.cc == Remedy::Cc::tuned) return option.remedy.candidate;
    }
    return space.first_guesses.empty() ? Candidate(space.axes.size()) : space.first_guesses.front();
  }
};

/// Searches for CC settings, and appraises them and the other remedies. A remedy passes only after
/// an attack on it has failed. What the attacks find is added to `appraiser`.
Weighing weigh_remedies(const WeighingPlan& plan, Appraiser& appraiser,
                        const ScenarioBuilder& builder);

/// Appraises one more remedy, and attacks it unless it has failed already.
Appraisal appraise_and_attack(const Remedy& remedy, Appraiser& appraiser,
                              const ScenarioBuilder& builder, unsigned budget, Weighing& weighing);

}  // namespace ibccsweep::tuning
