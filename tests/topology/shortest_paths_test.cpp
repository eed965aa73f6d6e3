#include "topology/shortest_paths.hpp"

#include <set>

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

    const auto paths = ShortestPaths(tree).between(from, to, 100, pick(0, 9));
    RC_ASSERT(std::set(paths.begin(), paths.end()).size() == (share_a_leaf ? 1 : half));
    for (const PortPath& path : paths) {
      RC_ASSERT(path.size() == (share_a_leaf ? 2U : 4U));
      RC_ASSERT(tree.port(path.back()).peer == to);
    }
    RC_ASSERT(contains(paths, minhop_routes(tree).path(tree, from, to)));
    RC_ASSERT(ShortestPaths(tree).between(from, to, 1, 0).size() == 1U);
  });
}

}  // namespace
}  // namespace ibccsweep
