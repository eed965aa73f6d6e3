#pragma once

#include "results/analysis/trial_values.hpp"
#include "results/index/trial.hpp"
#include "workload/metrics.hpp"

namespace ibccsweep {

/// Derives a trial's metrics, score and expectations from its stored output.
class TrialScorer {
 public:
  TrialScorer(const Campaign& campaign, Path results)
      : campaign_(campaign), results_(std::move(results)), values_(campaign) {}

  /// Takes note of a trial that was assessed earlier, in case it is a baseline or the best so far.
  void observe(const Trial& trial);
  /// Reads and scores a trial whose workloads all completed. It fails if a metric is missing.
  void assess(Trial& trial);
  /// Recomputes the score and expectations of an ok trial from its metrics.
  void score(Trial& trial) const;

  /// Under `drop_early`: whether the workloads that a trial has run so far show that it cannot win.
  /// `so_far` is empty after the first workload, and keeps what each call reads for the next.
  [[nodiscard]] bool is_hopeless(Trial trial, Readings& so_far) const;

  /// Returns false if the trial was dropped early, before it came to this workload.
  [[nodiscard]] bool has_run(const Trial& trial, const Workload& workload) const;

 private:
  void read_output(Trial& trial) const;

  const Campaign& campaign_;
  Path results_;
  TrialValues values_;
  std::map<std::uint64_t, double> merits_;  ///< by point: that of its best feasible trial
};

}  // namespace ibccsweep
