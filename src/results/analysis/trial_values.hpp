#pragma once

#include <map>
#include <string>

#include "campaign/campaign.hpp"
#include "results/index/trial.hpp"

namespace ibccsweep {

/// What the names in a campaign's expressions stand for in a trial, `baseline_` ones included.
class TrialValues {
 public:
  explicit TrialValues(const Campaign& campaign) : campaign_(campaign) {}

  /// Takes note of a trial, in case it is a baseline.
  void observe(const Trial& trial);

  /// `trial` must outlive the result.
  [[nodiscard]] Lookup of(const Trial& trial) const;

 private:
  const Campaign& campaign_;
  /// The metrics of the first ok trial of the first baseline, for each combination of the other
  /// axes.
  std::map<std::string, MetricValues> baselines_;
};

}  // namespace ibccsweep
