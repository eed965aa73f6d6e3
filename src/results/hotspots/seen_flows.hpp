#pragma once

#include "results/hotspots/congestion.hpp"

namespace ibccsweep {

/// Flows that would give the counters that were seen. Who sends to whom is a guess.
struct SeenFlows {
  enum class Shape : std::uint8_t {
    each_to_each,
    in_order,
    collective,  ///< of the hosts in `from`
  };

  /// Whether a job sends to hosts outside it, or gets data from them.
  enum class Direction : std::uint8_t { within, writes, reads };

  JobName job;  ///< It is empty for hosts in no job.
  bool is_victim = false;
  Shape shape = Shape::each_to_each;
  std::vector<PortRef> from;
  std::vector<PortRef> to;
  Direction direction = Direction::within;
};

/// The flows that load a hotspot's roots, and then those that it holds up most.
std::vector<SeenFlows> guess_flows(const RoutedFabric& fabric, const FabricReading& reading,
                                   const Hotspot& hotspot);

}  // namespace ibccsweep
