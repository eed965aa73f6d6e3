#pragma once

#include <map>
#include <string>

#include "results/index/trial.hpp"

namespace ibccsweep {

/// Derives a trial's metrics, score and expectations from its stored output.
class TrialScorer {
 public:
  TrialScorer(const Campaign& campaign, Path results)
      : campaign_(campaign), results_(std::move(results)) {}

  /// Takes note of a trial that was assessed earlier, in case it is a baseline.
  void observe(const Trial& trial);
  /// For a trial whose workloads all completed. Fails it if a metric is not in the output.
  void assess(Trial& trial);
  /// Recomputes the score and expectations of an ok trial from its metrics.
  void score(Trial& trial) const;

 private:
  [[nodiscard]] std::optional<Value> find(const Trial& trial, const std::string& name) const;

  const Campaign& campaign_;
  Path results_;
  /// The metrics of the first ok trial of the first baseline, for each combination of the other
  /// axes.
  std::map<std::string, Values> baselines_;
};

}  // namespace ibccsweep
