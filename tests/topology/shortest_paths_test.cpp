#include "topology/shortest_paths.hpp"

#include <span>

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "topology/fat_tree.hpp"
#include "topology/host_index.hpp"

namespace ibccsweep {
namespace {

TEST(ShortestPaths, AreAllTheWaysOverTheSpinesAndMinhopTakesOne) {
  for_all(50, [] {
    const unsigned half = pick(2, 4);
    const Topology tree = build_fat_tree({.radix = 2 * half});
    const HostIndex hosts(tree, {});
    const unsigned first = pick(0, (2 * half * half) - 1);
    const unsigned second = (first + pick(1, (2 * half * half) - 1)) % (2 * half * half);
    const PortRef from = hosts.at(fmt::format("h{}", first + 1));
    const PortRef to = hosts.at(fmt::format("h{}", second + 1));
    const bool share_a_leaf = first / half == second / half;

    ShortestPaths paths(tree);
    RC_ASSERT(paths.connects(from, to));
    const auto path = minhop_routes(tree).path(tree, from, to);
    RC_ASSERT(path.size() == (share_a_leaf ? 2U : 4U));
    RC_ASSERT(paths.exits(path.at(1).node, to).size() == (share_a_leaf ? 1 : half));
    for (const PortRef exit : std::span(path).subspan(1)) {
      RC_ASSERT(contains(paths.exits(exit.node, to), exit.port));
    }
  });
}

}  // namespace
}  // namespace ibccsweep
