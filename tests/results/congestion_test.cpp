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
        const double busy =
            samples[exit].busy.value_or(0) + (1 / static_cast<double>(senders.size()));
        samples[exit] = {busy, 1 - busy};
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

    // The senders still lead to the root when switches on the way have stuck wait counters.
    for (auto& [port, sample] : samples) {
      if (tree.nodes[port.node].is_switch() && pick(0, 1) == 1) sample.waiting.reset();
    }
    const Congestion half_seen(tree, samples, leads_to);
    RC_ASSERT(half_seen.state() == Congestion::State::congested);
    RC_ASSERT(half_seen.trees.size() == 1U);
    RC_ASSERT(is_full(half_seen.trees[0].root));

    for (auto& [port, sample] : samples) sample.waiting = 0;
    RC_ASSERT(Congestion(tree, samples, leads_to).state() == Congestion::State::clear);
  });
}

TEST(Congestion, CountersThatTellNothingNeverMakeAHotspotOrAClearFabric) {
  const Topology tree = build_fat_tree({.radix = 6, .levels = 2});
  for_all(200, [&] {
    PortSamples samples;
    std::size_t unseen = 0;
    const unsigned percent_stuck = pick(100);
    for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
      for (unsigned port = 1; port < tree.nodes[node].ports.size(); ++port) {
        PortSample& sample = samples[{node, port}] = {pick(100) / 100.0, 0};
        if (pick(0, 3) == 0) sample.busy.reset();
        if (pick(0, 99) < percent_stuck) sample.waiting.reset();
        unseen += sample.waiting ? 0 : 1;
      }
    }
    const Congestion found(tree, samples, [](PortRef, PortRef) { return true; });
    RC_ASSERT(found.unseen.size() == unseen);
    RC_ASSERT(found.state() ==
              (unseen > 0 ? Congestion::State::unknown : Congestion::State::clear));
  });
}

TEST(Congestion, BlamesNoReceiverWhoseLinkMayBeFull) {
  const Topology tree = build_fat_tree({.radix = 4, .levels = 1});
  const PortRef exit = tree.port(HostIndex(tree, {}).at("h1")).peer.value_or(PortRef());
  const auto cause = [&](PortSample sample) {
    return Congestion(tree, {{exit, sample}}, [](PortRef, PortRef) { return true; })
        .trees.at(0)
        .cause;
  };
  EXPECT_EQ(cause({0.2, 0.05}), CongestionTree::Cause::slow_receiver);
  EXPECT_EQ(cause({std::nullopt, 0.05}), CongestionTree::Cause::unknown);
  EXPECT_EQ(cause({std::nullopt, 0.5}), CongestionTree::Cause::slow_receiver);
}

TEST(PortSample, HasOnlyTheSharesThatBothReadingsProve) {
  const auto between = [](const PortCounters& before, const PortCounters& now) {
    return PortSample::between(before, now, 8000, 8);
  };
  const PortCounters stuck{.xmit_bytes = 0, .wait_is_saturated = true};
  EXPECT_EQ(between({100, 0}, {350, 4000}).waiting, 0.25);
  EXPECT_EQ(between({100, 0}, {350, 4000}).busy, 0.5);
  EXPECT_EQ(between(stuck, stuck).waiting, std::nullopt);
  EXPECT_EQ(between(stuck, stuck).busy, 0);
  EXPECT_EQ(between({kSaturatedWait - 500, 0}, stuck).waiting, 0.5);
  EXPECT_EQ(between({kSaturatedWait - 5, 0}, stuck).waiting, std::nullopt);
  EXPECT_EQ(between({100, 100}, {99, 99}).waiting, std::nullopt);
  EXPECT_EQ(between({100, 100}, {99, 99}).busy, std::nullopt);
  EXPECT_EQ(between({}, {100, 100}).waiting, std::nullopt);
  EXPECT_EQ(between({100, 100}, {}).busy, std::nullopt);
}

}  // namespace
}  // namespace ibccsweep
