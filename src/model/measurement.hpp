#pragma once

#include <map>
#include <vector>

#include "model/network.hpp"
#include "workload/flows/report.hpp"

namespace ibccsweep::model {

struct FlowOutcome {
  FlowResult result;
  std::uint64_t marks = 0;
  std::vector<double> indices;  ///< the mean table index of its queue pairs, after each interval
  /// What it delivered in each half of the window, in bytes.
  std::array<std::uint64_t, 2> halves{};
  /// The size of its messages, if random pauses lie between them; otherwise 0.
  std::uint64_t burst_bytes = 0;
  /// The mean table index of its queue pairs in each half.
  std::array<double, 2> index_in_halves{};
  /// Whether the window was too short for the flow: nothing arrived, no probe came back, or the
  /// flow spent the whole window recovering from earlier throttling.
  bool cut_short = false;
};

/// Says what a port did within the measuring window.
struct PortLoad {
  Seconds stalled{0};
  Seconds sending{0};
  double queue_bytes = 0;  ///< the mean of what waits for the port
};

struct Measurement {
  std::vector<FlowOutcome> flows;
  std::map<PortRef, PortLoad> ports;
  std::vector<PortRef> deadlocked;
  std::uint64_t hops = 0;
  Seconds warmup{0};  ///< with the windows that were not steady
  Seconds window{0};
};

struct Timing {
  Seconds warmup{0};
  Seconds window{0};
  std::size_t samples = 50;
  std::uint64_t seed = 1;
  /// While `is_steady` says no, each window is followed by one of twice the length, up to this.
  /// Counts and times in the Measurement are then scaled to the first window's length.
  Seconds longest_window{0};
  std::function<bool(std::span<const FlowOutcome>)> is_steady;
};

/// Runs `flows` side by side. `poll` may throw, to call the run off.
Measurement measure(const Topology& topology, std::span<const RoutedFlow> flows,
                    std::unique_ptr<CongestionControl> control, const Assumptions& assumptions,
                    const Timing& timing, const std::function<void()>& poll);

}  // namespace ibccsweep::model
