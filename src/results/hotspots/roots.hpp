#pragma once

#include "results/hotspots/destinations.hpp"
#include "results/hotspots/hotspot.hpp"

namespace ibccsweep {

/// The ports that explain the waiting in one reading.
struct Roots {
  /// A root that is not full needs more proof: it must hold up adapters for this share of the time,
  /// summed over them. Any job that sends in bursts waits for less than that now and then.
  static constexpr double kNoticeable = 0.05;

  /// Each pool has the roots that the same senders load alike. None has its blame yet.
  std::vector<Hotspot> pools;
  double first_weight = 0;  ///< the waiting that the first root explains, summed over its ports
  bool has_other_waiting = false;  ///< whether some ports wait too little to need a root

  static Roots find(const Topology& topology, const FabricReading& reading,
                    Destinations& destinations, const JobTraffic& traffic);
};

}  // namespace ibccsweep
