#pragma once

#include "results/hotspots/destinations.hpp"
#include "results/hotspots/hotspot.hpp"

namespace ibccsweep {

/// The ports that explain the waiting in one reading.
struct Roots {
  /// Each pool has the roots that the same senders load alike. None has its blame yet.
  std::vector<Hotspot> pools;
  double first_weight = 0;  ///< the waiting that the first root explains, summed over its ports
  bool has_other_waiting = false;  ///< whether some ports wait too little to need a root

  static Roots find(const Topology& topology, const FabricReading& reading,
                    Destinations& destinations, const JobTraffic& traffic);
};

}  // namespace ibccsweep
