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

  /// `tables[node][lid]` is the port by which a packet leaves that switch.
  std::vector<std::vector<std::uint8_t>> tables;
  std::map<PortRef, Lid> lids;

  /// The ports that a packet leaves by, the sender's own first. Throws Error if it does not arrive.
  [[nodiscard]] std::vector<PortRef> path(const Topology& topology, PortRef from, PortRef to) const;

  /// The same routes for another view of the same fabric, which has its nodes in another order.
  [[nodiscard]] Routes carried_over(const Topology& from, const Topology& to) &&;

  /// Returns a hash of the tables. It leaves out `lids`.
  [[nodiscard]] std::string hash() const;
};

/// Reads what ibroute, dump_fts and dump_lfts print, and OpenSM's opensm-lfts.dump. A file may have
/// any number of switches. Throws InputError, with the line, for a table that is cut off or is of
/// another fabric.
Routes read_route_dumps(const Topology& topology, const std::vector<Source>& dumps);

/// Writes the routes to the adapter ports in the layout of OpenSM's opensm-lfts.dump.
std::string write_route_dump(const Topology& topology, const Routes& routes);

}  // namespace ibccsweep
