#pragma once

#include "fabric/restore/guardian.hpp"
#include "sweep/progress.hpp"
#include "sweep/search/schedule.hpp"
#include "sweep/time_limit.hpp"
#include "sweep/trial_runner.hpp"

namespace ibccsweep {

struct SweepPolicy {
  bool retry_failed = false;
  bool fail_fast = false;
  std::optional<Deadline> window_end;  ///< by when the fabric must be back
  /// The same moment by the wall clock, if the user has named a time of day.
  std::optional<WallTime> until;
  /// Set if the run is one stage of a larger job. It then logs its progress now and then, and no
  /// trials.
  std::string stage;
};

/// Works through a schedule, as far as the policy lets it.
class TrialLoop {
 public:
  TrialLoop(TrialRunner::Parts parts, Schedule& schedule, Guardian& guardian, SweepPolicy policy);

  /// Returns false if the window has closed first. Throws Error if the fabric, Slurm or the guard
  /// hook puts an end to the run, and Interrupted for a signal.
  [[nodiscard]] bool run();

 private:
  void run_slots();
  const Trial& run_until_trusted(const Slot& slot);
  void look_ahead(const Slot& slot);
  void look_for_drift();
  void report(const Trial& trial);

  TrialRunner::Parts parts_;
  Schedule& schedule_;
  Guardian& guardian_;
  SweepPolicy policy_;
  TimeLimit time_limit_;
  TrialRunner runner_;
  Progress progress_;
  Deadline next_progress_line_;
  std::size_t baselines_run_ = 0;
  bool drifts_ = false;
  std::size_t announced_ = 0;  ///< the slots to come that the testbed knows of
};

}  // namespace ibccsweep
