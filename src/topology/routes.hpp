#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "topology/topology.hpp"

namespace ibccsweep {

/// The switches' linear forwarding tables, and the LIDs that they go by. All is keyed by GUID, so
/// the routes fit any view of the same fabric.
struct Routes {
  static constexpr std::uint8_t kNoRoute = 255;

  /// By a switch's node GUID: the port to leave by, for each LID.
  std::map<Guid, std::vector<std::uint8_t>> tables;
  std::map<Guid, Lid> lids;  ///< by port GUID

  /// The ports that a packet leaves by, the sender's own first. Throws Error if it does not arrive.
  [[nodiscard]] std::vector<PortRef> path(const Topology& topology, PortRef from, PortRef to) const;

  bool operator==(const Routes&) const = default;
};

}  // namespace ibccsweep
