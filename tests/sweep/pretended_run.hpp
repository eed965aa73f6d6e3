#pragma once

#include <functional>

#include "sweep/resume.hpp"
#include "sweep/search/schedule.hpp"
#include "tests/campaign/fixture.hpp"

namespace ibccsweep {

/// One `ibccsweep run` with no fabric and no files: the real schedule, and trials that a test makes
/// up.
struct PretendedRun {
  /// Gives a trial its status and score. Returns false to end the run after it.
  std::function<bool(Trial&)> perform;
  bool retry_failed = false;
  bool extend = false;

  /// Adds to `results`. Returns whether the schedule came to its end.
  bool operator()(Campaign campaign, Results& results) const {
    if (!results.runs.empty()) continue_from(results.latest(), extend, campaign);
    const Grid grid(campaign);
    Schedule schedule(campaign, grid, results, retry_failed, {});
    results.runs.push_back(describe_run(campaign, schedule.planned(), {}));
    while (const auto slot = schedule.next()) {
      Trial trial{.number = results.trials.size() + 1, .run = results.runs.size(), .slot = *slot};
      const bool goes_on = perform(trial);
      results.trials.push_back(std::move(trial));
      if (!goes_on) return false;
    }
    return true;
  }
};

/// An unbroken run in which every trial is ok.
inline Results play(const Campaign& campaign, const std::function<double(const Slot&)>& score) {
  Results results;
  PretendedRun{[&](Trial& trial) {
    trial.score = score(trial.slot);
    return true;
  }}(campaign, results);
  return results;
}

}  // namespace ibccsweep
