#pragma once

#include <string_view>

#include "support/time.hpp"
#include "sweep/testbed/testbed.hpp"
#include "workload/cluster.hpp"

namespace ibccsweep {

/// By when trials must end, so that the fabric is back within the window, and before the Slurm job
/// that we run in ends.
class TimeLimit {
 public:
  /// `until` ends the window early if the wall clock is set forward. Setting the clock back adds no
  /// time.
  TimeLimit(std::optional<Deadline> window_end, std::optional<WallTime> until,
            const Cluster& cluster, const Testbed& testbed);

  /// Throws TimeIsUp unless a trial of that length fits. Any wait that then outlasts the limit
  /// throws it too.
  void begin_trial(Seconds length) const;

  /// Whether it is the user's window that ends first.
  [[nodiscard]] bool is_window() const {
    return end() == window_end_ ||
           (until_ && after(*until_ - std::chrono::system_clock::now()) < end());
  }

 private:
  [[nodiscard]] std::optional<Deadline> end() const;

  std::optional<Deadline> window_end_;
  std::optional<WallTime> until_;
  const Cluster& cluster_;
  const Testbed& testbed_;
  Seconds margin_{0};  ///< for ending a workload, and its clean-up
};

/// How long from `now` until the local time `text`: `06:00`, meaning its next occurrence, or
/// `2031-05-17 06:00`. Throws InputError.
Seconds time_until(std::string_view text, WallTime now);

}  // namespace ibccsweep
