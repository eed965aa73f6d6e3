#pragma once

#include "cc/agreement.hpp"
#include "index/index.hpp"
#include "restore/guardian.hpp"
#include "run/assessor.hpp"
#include "run/cluster.hpp"
#include "run/hooks.hpp"
#include "run/progress.hpp"
#include "run/schedule.hpp"
#include "run/testbed.hpp"

namespace ibccsweep {

struct SweepPolicy {
  bool retry_failed = false;
  bool fail_fast = false;
  std::optional<Deadline> window_end;  ///< by when the fabric must be back
};

/// The trial loop.
class Sweep {
 public:
  struct Parts {
    const Campaign& campaign;
    Schedule& schedule;
    Testbed& testbed;
    Cluster& cluster;
    Index& index;
    const Hooks& hooks;
    Ledger& ledger;
    const CleanupNote& cleanup_note;
    Guardian& guardian;
  };

  Sweep(Parts parts, SweepPolicy policy);

  /// Works through the schedule, as far as the policy lets it. Throws Error if the fabric,
  /// Slurm or the guard hook puts an end to the run, and Interrupted for a signal.
  void run();

 private:
  void run_slots();
  void look_for_drift();
  void look_ahead(const Slot& slot);
  const Trial& run_until_trusted(const Slot& slot);
  const Trial& run_trial(const Slot& slot);
  void record_interruption(Trial trial, const std::string& reason);
  void perform(Trial& trial);
  void keep_files(const Setup& setup, const Path& directory) const;
  void note_baseline_values(const Setup& setup, Trial& trial) const;
  /// Returns for how long each workload ran, but for those that ran alongside another.
  std::map<std::string, Seconds> run_workloads(Trial& trial);
  void require_crossing(Trial& trial, const std::map<std::string, Seconds>& lengths) const;
  void report(const Trial& trial) const;
  /// The window's end, or that of the Slurm job that we run in.
  [[nodiscard]] std::optional<Deadline> hard_end() const;
  /// Returns the moment at which any trial must be cut off.
  [[nodiscard]] Deadline last_call() const;

  /// Runs `action`, and adds its time to the trial's steps however it ends.
  template <typename Action>
  void timed(Trial& trial, Step::Kind kind, const std::string& name, Action action) const;

  Parts parts_;
  SweepPolicy policy_;
  Path results_;
  Seconds margin_{0};      ///< within a window, for ending a workload and its clean-up
  ConfigFile shown_base_;  ///< without its keys
  Redactor redact_;
  Values off_values_ = agreed_values({Settings()}, {Settings()});
  Values current_values_;
  Assessor assessor_;
  Progress progress_;
  Clock::time_point trial_start_;
  std::size_t baselines_run_ = 0;
  bool drifts_ = false;
  std::size_t announced_ = 0;  ///< the slots to come that the testbed knows of
};

}  // namespace ibccsweep
