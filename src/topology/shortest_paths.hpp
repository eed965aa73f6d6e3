#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "topology/routes.hpp"

namespace ibccsweep {

/// The ports that a packet leaves by, the sender's own first.
using PortPath = std::vector<PortRef>;

/// Finds the ways through a topology's switches that have the fewest hops.
class ShortestPaths {
 public:
  explicit ShortestPaths(const Topology& topology) : topology_(topology) {}

  /// Returns the ports of the switch `node` that lead one hop closer to the adapter port `to`.
  std::vector<unsigned> exits(std::size_t node, PortRef to);

  /// Returns up to `most` paths between two adapter ports, which `seed` chooses if there are more.
  /// Paths that begin alike are neighbours in the list.
  std::vector<PortPath> between(PortRef from, PortRef to, std::size_t most, std::uint64_t seed);

 private:
  const std::vector<std::uint8_t>& hops_to(std::size_t node);
  void extend(PortPath& path, PortRef to, std::size_t most, std::uint64_t seed,
              std::vector<PortPath>& found);

  const Topology& topology_;
  std::map<std::size_t, std::vector<std::uint8_t>> hops_;  ///< by destination, then by node
};

/// Makes tables as OpenSM's default engine, minhop, does: for each destination in turn, a switch
/// takes the least used of its shortest ways. The LIDs are newly assigned, not the topology's.
Routes minhop_routes(const Topology& topology);

}  // namespace ibccsweep
