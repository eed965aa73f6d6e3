#pragma once

#include "results/index/index.hpp"
#include "sweep/hooks.hpp"
#include "sweep/testbed/testbed.hpp"
#include "sweep/trial_scorer.hpp"
#include "workload/cluster.hpp"

namespace ibccsweep {

/// Runs one trial: applies its settings, runs its workloads, checks the fabric, scores and records.
class TrialRunner {
 public:
  struct Parts {
    const Campaign& campaign;
    Testbed& testbed;
    Cluster& cluster;
    Index& index;
    const Hooks& hooks;
    JobRegistry& jobs;
    const CleanupNote& cleanup_note;
  };

  explicit TrialRunner(Parts parts);

  /// Records the trial however it ends. Throws Error if no more trials can be run, and StopRequest.
  const Trial& run(const Slot& slot);

 private:
  void record_interruption(Trial trial, const std::string& reason);
  void perform(Trial& trial);
  void keep_files(const Setup& setup, const Path& directory) const;
  void note_baseline_values(const Setup& setup, Trial& trial) const;
  /// Returns how long each workload ran, leaving out those that ran alongside another.
  std::map<std::string, Seconds> run_workloads(Trial& trial);
  void require_crossing(Trial& trial, const std::map<std::string, Seconds>& lengths) const;

  /// Runs `action`, and adds its time to the trial's steps however it ends.
  template <typename Action>
  void timed(Trial& trial, Step::Kind kind, const std::string& name, Action action) const;

  Parts parts_;
  Path results_;
  ConfigFile shown_base_;  ///< without its keys
  Redactor redact_;
  Values off_values_;      ///< what the parameters read in the baseline `cc-off`
  Values current_values_;  ///< and in `current`
  TrialScorer scorer_;
  Clock::time_point trial_start_;
};

}  // namespace ibccsweep
