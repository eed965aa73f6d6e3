#include "results/analysis/congestion.hpp"

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "topology/fat_tree.hpp"
#include "topology/host_index.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep {
namespace {

TEST(Congestion, FindsTheRootOfAnIncastAndEveryPortBehindIt) {
  const Topology tree = build_fat_tree({.radix = 6, .levels = 3});
  const Routes routes = minhop_routes(tree);
  const HostIndex index(tree, {});
  const LeadsTo leads_to = [&](PortRef exit, PortRef to) {
    return routes.tables.at(exit.node).at(raw(routes.lids.at(to))) == exit.port;
  };
  for_all(100, [&] {
    const auto pick_host = [&] { return index.at(fmt::format("h{}", pick(1, 54))); };
    const PortRef target = pick_host();
    std::set<PortRef> senders;
    for (const unsigned count = pick(2, 12); senders.size() < count;) {
      if (const PortRef host = pick_host(); host != target) senders.insert(host);
    }
    PortSamples samples;
    for (const PortRef sender : senders) {
      for (const PortRef exit : routes.path(tree, sender, target)) {
        samples[exit].busy += 1 / static_cast<double>(senders.size());
        samples[exit].waiting = 1 - samples[exit].busy;
      }
    }
    // The root is where all senders have met, which may be before the last link.
    const auto is_full = [&](PortRef exit) { return samples.at(exit).busy > 0.999; };
    const auto path = routes.path(tree, *senders.begin(), target);
    const auto root = std::ranges::find_if(path, is_full);

    const Congestion found(tree, samples, leads_to);
    RC_ASSERT(found.trees.size() == 1U);
    RC_ASSERT(found.trees[0].root == *root);
    RC_ASSERT(found.trees[0].victims.size() ==
              samples.size() - static_cast<std::size_t>(path.end() - root));

    for (auto& [port, sample] : samples) sample.waiting = 0;
    RC_ASSERT(Congestion(tree, samples, leads_to).trees.empty());
  });
}

}  // namespace
}  // namespace ibccsweep
