#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "topology/routes.hpp"

namespace ibccsweep {

/// Finds the ways through a topology's switches that have the fewest hops.
class ShortestPaths {
 public:
  explicit ShortestPaths(const Topology& topology) : topology_(topology) {}

  /// Returns the ports of the switch `node` that lead one hop closer to the adapter port `to`.
  std::vector<unsigned> exits(std::size_t node, PortRef to);

  /// Whether any way leads from one adapter port to another.
  bool connects(PortRef from, PortRef to);

 private:
  const std::vector<std::uint8_t>& hops_to(std::size_t node);
  const Topology& topology_;
  std::map<std::size_t, std::vector<std::uint8_t>> hops_;  ///< by destination, then by node
};

/// Makes tables as OpenSM's default engine, minhop, does: for each destination in turn, a switch
/// takes the least used of its shortest ways. The LIDs are newly assigned, not the topology's.
Routes minhop_routes(const Topology& topology);

}  // namespace ibccsweep
