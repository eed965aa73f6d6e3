#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "support/source_file.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// The linear forwarding tables of one topology's switches, and the LIDs that they go by.
struct Routes {
  static constexpr std::uint8_t kNoRoute = 255;

  /// By node, and then by LID: the port to leave by.
  std::vector<std::vector<std::uint8_t>> tables;
  std::map<PortRef, Lid> lids;

  /// The ports that a packet leaves by, the sender's own first. Throws Error if it does not arrive.
  [[nodiscard]] std::vector<PortRef> path(const Topology& topology, PortRef from, PortRef to) const;

  /// The same routes for another view of the same fabric, which has its nodes in another order.
  [[nodiscard]] Routes carried_over(const Topology& from, const Topology& to) &&;

  /// Of the tables alone.
  [[nodiscard]] std::string hash() const;
};

/// Reads what ibroute, dump_fts and dump_lfts print, and OpenSM's opensm-lfts.dump. A file may have
/// any number of switches. Throws InputError, with the line, for a table that is cut off or is of
/// another fabric.
Routes read_route_dumps(const Topology& topology, const std::vector<Source>& dumps);

/// In the layout of OpenSM's opensm-lfts.dump, for the adapter ports.
std::string write_route_dump(const Topology& topology, const Routes& routes);

}  // namespace ibccsweep
