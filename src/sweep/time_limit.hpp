#pragma once

#include "sweep/testbed/testbed.hpp"
#include "workload/cluster.hpp"

namespace ibccsweep {

/// By when trials must end, so that the fabric is back within the window, and before the Slurm job
/// that we run in ends.
class TimeLimit {
 public:
  TimeLimit(std::optional<Deadline> window_end, const Cluster& cluster, const Testbed& testbed);

  /// Throws TimeIsUp unless a trial of that length fits. Any wait that then outlasts the limit
  /// throws it too.
  void begin_trial(Seconds length) const;

  /// Whether it is the user's window that ends first.
  [[nodiscard]] bool is_window() const { return end() == window_end_; }

 private:
  [[nodiscard]] std::optional<Deadline> end() const;

  std::optional<Deadline> window_end_;
  const Cluster& cluster_;
  const Testbed& testbed_;
  Seconds margin_{0};  ///< for ending a workload, and its clean-up
};

}  // namespace ibccsweep
