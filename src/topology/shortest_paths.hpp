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

  /// The ports of the switch `node` that lead a hop closer to the adapter port `to`. None if no way
  /// leads there.
  std::vector<unsigned> exits(std::size_t node, PortRef to);

  /// Up to `most` paths between two adapter ports. Those that share a beginning are neighbours in
  /// the list. Where not all fit, `seed` chooses.
  std::vector<PortPath> between(PortRef from, PortRef to, std::size_t most, std::uint64_t seed);

 private:
  const std::vector<std::uint8_t>& hops_to(std::size_t node);
  void extend(PortPath& path, PortRef to, std::size_t most, std::uint64_t seed,
              std::vector<PortPath>& found);

  const Topology& topology_;
  std::map<std::size_t, std::vector<std::uint8_t>>
      hops_;  ///< by the switch that they lead to, and then by node
};

/// Tables as OpenSM's default engine, minhop, makes them: for one destination after another, each
/// switch takes the least used of its shortest ways. The LIDs are our own.
Routes minhop_routes(const Topology& topology);

}  // namespace ibccsweep
