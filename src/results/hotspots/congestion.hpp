#pragma once

#include "results/hotspots/hotspot.hpp"

namespace ibccsweep {

struct RoutedFabric;

/// What one reading shows.
struct Congestion {
  Congestion(const RoutedFabric& fabric, const FabricReading& reading);

  std::vector<Hotspot> hotspots;
  /// Whether some ports wait without a hotspot: a little, or because hosts exchange data as fast as
  /// the fabric lets them.
  bool has_other_waiting = false;
  bool is_adaptive = false;  ///< see Destinations
};

}  // namespace ibccsweep
