#include "results/hotspots/congestion.hpp"

#include <ranges>

#include "tests/helpers.hpp"
#include "tests/results/made_up_fabric.hpp"

namespace ibccsweep {
namespace {

Strings causes_in(const Congestion& found, const FabricReading& reading) {
  Strings ids;
  for (const Hotspot& hotspot : found.hotspots) {
    for (const auto& [job, share] : hotspot.blame.causes) ids.push_back(reading.jobs->name(job).id);
  }
  return ids;
}

void for_each_sample(const Topology& topology, FabricReading& reading,
                     const std::function<void(PortRef, PortSample&)>& change) {
  for (std::size_t node = 0; node < topology.nodes.size(); ++node) {
    for (unsigned port = 1; port < topology.nodes[node].ports.size(); ++port) {
      change({node, port}, reading.ports[{node, port}]);
    }
  }
}

TEST(Congestion, FindsTheRootOfAnIncastAndEverySenderBehindIt) {
  const MadeUpFabric fabric(6, 3);
  const Topology& tree = fabric.routed.topology;
  for_all(100, [&] {
    Strings senders = fabric.pick_hosts(pick(3, 13));
    const std::string target = senders.back();
    senders.pop_back();
    FabricReading reading = fabric.reading();
    const PortRef root = fabric.incast(reading, join(senders, ","), target);

    const Congestion found(fabric.routed, reading);
    RC_ASSERT(found.hotspots.size() == 1U);
    RC_ASSERT(found.hotspots[0].trees.size() == 1U);
    RC_ASSERT(found.hotspots[0].trees[0].root == root);
    RC_ASSERT(hostlist_of(tree, found.hotspots[0].ends.senders) == to_hostlist(senders));

    // The senders still lead to the root when switches on the way have stuck wait counters.
    for_each_sample(tree, reading, [&](PortRef port, PortSample& sample) {
      if (is_of_switch(tree, port) && sample.is_in_use() && pick(0, 1) == 1) sample.waiting.reset();
    });
    const Congestion half_seen(fabric.routed, reading);
    RC_ASSERT(half_seen.hotspots.size() == 1U);
    RC_ASSERT(half_seen.hotspots[0].trees[0].sample.busy > 0.999);

    for_each_sample(tree, reading, [](PortRef, PortSample& sample) { sample.waiting = 0; });
    RC_ASSERT(Congestion(fabric.routed, reading).hotspots.empty());
  });
}

TEST(Congestion, BlamesTheJobThatWritesAndNeverOneThatIsOnlyHeldUp) {
  const MadeUpFabric fabric(8, 2);
  for_all(200, [&] {
    const Strings hosts = fabric.pick_hosts(pick(6, 14));
    const std::string writers = join(std::span(hosts).subspan(3), ",");
    FabricReading reading = fabric.reading(
        0, fmt::format("1|a|pair|{},{}\n2|b|writer|{}", hosts[1], hosts[2], writers));
    fabric.incast(reading, writers, hosts[0], pick(20, 100) / 100.0);
    // The pair's flow is held up from its first port that waits, back to its sender.
    const auto way = fabric.path(hosts[1], hosts[2]);
    fabric.send(reading, hosts[1], hosts[2], 0.05);
    double waiting = 0;
    for (const PortRef exit : std::views::reverse(way)) {
      waiting = *(reading.ports[exit].waiting =
                      std::max(waiting, reading.ports.at(exit).waiting.value_or(0)));
    }
    RC_ASSERT(causes_in(Congestion(fabric.routed, reading), reading) == Strings{"2"});
  });
}

TEST(Congestion, ServersThatAreLoadedAlikeAreOneHotspotWithAllOfThemAsRoots) {
  const MadeUpFabric fabric(32, 1);
  FabricReading reading = fabric.reading(0, "1|a|writer|h[9-32]");
  for (const std::string& writer : expand_hostlist("h[9-32]")) {
    for (const std::string& server : expand_hostlist("h[1-8]")) {
      fabric.send(reading, writer, server, 1.0 / 24);
    }
    reading.ports[fabric.host(writer)].waiting = 2.0 / 3;
  }
  const Congestion found(fabric.routed, reading);
  ASSERT_EQ(found.hotspots.size(), 1U);
  EXPECT_EQ(found.hotspots[0].trees.size(), 8U);
  EXPECT_THAT(causes_in(found, reading), ElementsAre("1"));
}

TEST(Congestion, AnIncastShowsAlsoIfItsJobReadsAsMuch) {
  const MadeUpFabric fabric(8, 1);
  FabricReading reading = fabric.reading(0, "1|a|both|h[3-8]");
  fabric.incast(reading, "h[3-8]", "h1");
  for (const std::string& host : expand_hostlist("h[3-8]")) {
    fabric.send(reading, "h2", host, 1.0 / 6);
  }
  const Congestion found(fabric.routed, reading);
  ASSERT_EQ(found.hotspots.size(), 1U);
  EXPECT_EQ(found.hotspots[0].trees[0].root, fabric.last_hop("h1"));
  EXPECT_THAT(found.hotspots[0].blame.suspects, ElementsAre(1));
}

TEST(Congestion, BlamesAGatherAlthoughOnlyOneOfItsSendersWaits) {
  const MadeUpFabric fabric(8, 1);
  FabricReading reading = fabric.reading(0, "1|a|gather|h[1-8]");
  fabric.incast(reading, "h[2-8]", "h1");
  for (const std::string& host : expand_hostlist("h[3-8]")) {
    reading.ports[fabric.host(host)].waiting = 0;
  }
  EXPECT_THAT(causes_in(Congestion(fabric.routed, reading), reading), ElementsAre("1"));
}

TEST(Congestion, OneCauseDoesNotHideAnotherWhoseSendersItHoldsUpToo) {
  const MadeUpFabric fabric(16, 1);
  FabricReading reading = fabric.reading(0, "1|a|writer|h[2-8]\n2|b|incast|h[9-16]");
  fabric.incast(reading, "h[2-8]", "h1");
  fabric.incast(reading, "h[10-16]", "h9");
  EXPECT_THAT(causes_in(Congestion(fabric.routed, reading), reading),
              testing::UnorderedElementsAre("1", "2"));
}

TEST(Congestion, BlamesNoJobForASlowServerThatItAloneWritesTo) {
  const MadeUpFabric fabric(4, 1);
  FabricReading reading = fabric.reading(0, "1|a|writer|h2");
  fabric.send(reading, "h2", "h1", 0.2);
  for (const PortRef exit : fabric.path("h2", "h1")) reading.ports[exit].waiting = 0.75;
  const Congestion found(fabric.routed, reading);
  ASSERT_EQ(found.hotspots.size(), 1U);
  EXPECT_THAT(causes_in(found, reading), IsEmpty());
}

TEST(Congestion, BlamesNoReceiverWhoseLinkMayBeFull) {
  const MadeUpFabric fabric(4, 1);
  const auto cause = [&](PortSample sample) {
    FabricReading reading = fabric.reading();
    reading.ports[fabric.last_hop("h1")] = sample;
    return Congestion(fabric.routed, reading).hotspots.at(0).trees.at(0).cause;
  };
  EXPECT_EQ(cause({0.2, 0.05}), CongestionTree::Cause::slow_receiver);
  EXPECT_EQ(cause({std::nullopt, 0.05}), CongestionTree::Cause::unknown);
  EXPECT_EQ(cause({std::nullopt, 0.5}), CongestionTree::Cause::slow_receiver);
}

TEST(Congestion, SendersThatCcSlowsAreAHotspotAlthoughNoPortWaits) {
  const MadeUpFabric fabric(8, 2);
  FabricReading reading = fabric.reading();
  fabric.send(reading, "h1", "h9", 0.03);
  fabric.send(reading, "h9", "h1", 0.03);
  EXPECT_THAT(Congestion(fabric.routed, reading).hotspots, IsEmpty());
  reading.ports[fabric.host("h1")].is_slowed = reading.ports[fabric.host("h9")].has_marks = true;
  const Congestion found(fabric.routed, reading);
  ASSERT_EQ(found.hotspots.size(), 1U);
  EXPECT_EQ(found.hotspots[0].trees[0].cause, CongestionTree::Cause::marking);
  EXPECT_THAT(found.hotspots[0].ends.senders, ElementsAre(fabric.host("h1")));
}

TEST(Watch, CountersThatTellNothingNeverMakeAHotspotOrAClearFabric) {
  const MadeUpFabric fabric(6, 2);
  for_all(200, [&] {
    FabricReading reading = fabric.reading();
    std::size_t unseen = 0;
    const unsigned percent_stuck = pick(100);
    for_each_sample(fabric.routed.topology, reading, [&](PortRef, PortSample& sample) {
      sample = {pick(100) / 100.0, 0};
      if (pick(0, 3) == 0) sample.busy.reset();
      if (pick(0, 99) < percent_stuck) sample.waiting.reset();
      unseen += sample.waiting ? 0 : 1;
    });
    Watch watch(fabric.routed);
    watch.add(reading);
    RC_ASSERT(watch.report().unseen.size() == unseen);
    RC_ASSERT(watch.report().state() ==
              (unseen > 0 ? HotspotReport::State::unknown : HotspotReport::State::clear));
  });
}

TEST(Blame, NamesNoJobWhereAnyOfSeveralMayHaveFilledTheLink) {
  using enum Blame::Link;
  const Blame either = Blame::of({{1, {100}}, {2, {100}}}, 100, last_hop);
  EXPECT_THAT(either.causes, IsEmpty());
  EXPECT_THAT(either.suspects, ElementsAre(1, 2));
  EXPECT_THAT(Blame::of({{1, {60}}, {2, {40}}}, 100, last_hop).causes,
              ElementsAre(testing::Pair(1, 0.6), testing::Pair(2, 0.4)));
  EXPECT_THAT(Blame::of({{1, {88}}, {2, {12}}}, 100, last_hop).causes,
              ElementsAre(testing::Pair(1, 1)));
  // Two jobs that merely share a link between switches have done nothing wrong.
  EXPECT_THAT(Blame::of({{1, {50}}, {2, {50}}}, 100, between_switches).causes, IsEmpty());
  // Jobs that all write to one server are all causes, or at any rate no victims.
  const std::map<std::size_t, Supply> writers{
      {1, {25, true}}, {2, {25, true}}, {3, {25, true}}, {4, {25, true}}};
  EXPECT_EQ(Blame::of(writers, 100, funnel).causes.size(), 4U);
  EXPECT_EQ(Blame::of(writers, 100, between_switches).suspects.size(), 4U);
}

TEST(PortSample, HasOnlyTheSharesThatBothReadingsProve) {
  const auto between = [](const PortCounters& before, const PortCounters& now) {
    return PortSample::between(before, now, Gbps(64), Seconds(1e-6), 8);
  };
  const auto is = [](double share) { return testing::Optional(testing::DoubleEq(share)); };
  const PortCounters stuck{.xmit_bytes = 0, .wait_is_saturated = true};
  EXPECT_THAT(between({100, 0}, {350, 4000}).waiting, is(0.25));
  EXPECT_THAT(between({100, 0}, {350, 4000}).busy, is(0.5));
  EXPECT_EQ(between(stuck, stuck).waiting, std::nullopt);
  EXPECT_EQ(between(stuck, stuck).busy, 0);
  EXPECT_THAT(between({kSaturatedWait - 500, 0}, stuck).waiting, is(0.5));
  EXPECT_EQ(between({kSaturatedWait - 5, 0}, stuck).waiting, std::nullopt);
  EXPECT_EQ(between({100, 100}, {99, 99}).waiting, std::nullopt);
  EXPECT_EQ(between({100, 100}, {99, 99}).busy, std::nullopt);
  EXPECT_EQ(between({}, {100, 100}).waiting, std::nullopt);
  EXPECT_EQ(between({100, 100}, {}).busy, std::nullopt);
  // No port can wait for a thousand times as long as the reading took.
  EXPECT_EQ(between({0, 0}, {1'000'000, 0}).waiting, std::nullopt);
}

}  // namespace
}  // namespace ibccsweep
