#pragma once

#include <span>

#include "model/congestion_control.hpp"
#include "model/inputs.hpp"
#include "model/unmarked_run.hpp"

namespace ibccsweep::model {

struct Timing {
  Seconds warmup{0};
  Seconds window{0};
  std::size_t samples = 50;
  std::uint64_t seed = 1;
  /// Until the flows have settled, each window is followed by one of twice the length, up to this.
  /// Counts and times in the Measurement are then scaled to the first window's length.
  Seconds longest_window{0};
  bool awaits_slowest_flow = true;  ///< as in WindowRules
};

/// Runs `flows` side by side, unless `unmarked` already holds the outcome. `poll` may throw, to
/// call the run off.
std::shared_ptr<const Measurement> measure(const Fabric& fabric, std::span<const PlacedFlow> flows,
                                           std::unique_ptr<CongestionControl> control,
                                           const Timing& timing, UnmarkedRun& unmarked,
                                           const std::function<void()>& poll);

}  // namespace ibccsweep::model
