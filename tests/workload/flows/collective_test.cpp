#include "workload/flows/collective.hpp"

#include <set>

#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "workload/flows/limits.hpp"
#include "workload/flows/options.hpp"
#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;
using RankPairs = std::multiset<std::pair<std::size_t, std::size_t>>;

CollectiveRound any_collective_round() {
  return {static_cast<Collective>(pick(0, 3)), pick(2, 12)};
}

/// The senders and receivers of one step, as the senders see them or else as the receivers do.
RankPairs pairs_in_step(const CollectiveRound& round, bool by_senders) {
  RankPairs pairs;
  for (std::size_t rank = 0; rank < round.ranks; ++rank) {
    const Exchange exchange = round.exchange(rank);
    const RankRange peers = by_senders ? exchange.sends_to : exchange.receives_from;
    for (std::size_t i = 0; i < peers.count; ++i) {
      const std::size_t peer = (peers.first + i) % round.ranks;
      pairs.insert(by_senders ? std::pair(rank, peer) : std::pair(peer, rank));
    }
  }
  return pairs;
}

TrafficPlan plan_of_groups(const Strings& groups) {
  TrafficPlan plan;
  for (const std::string& group : groups) plan.groups.push_back(FlowGroup::parse(group));
  return plan;
}

TEST(CollectiveRound, EverySendHasItsReceiveAndItsFlow) {
  for_all(200, [] {
    const CollectiveRound round = any_collective_round();
    const RankPairs used = pairs_in_step(round, true);
    RC_ASSERT(used == pairs_in_step(round, false));
    const TrafficPlan plan = plan_of_groups(
        {fmt::format("collective={} hosts=h[1-{}]", kCollectives[round.collective], round.ranks)});
    RC_ASSERT(plan.hosts() == plan.groups.front().members());
    RankPairs flows;
    for (const Flow& flow : plan.flows(0)) flows.emplace(flow.from, flow.to);
    RC_ASSERT(used == flows);
  });
}

TEST(CollectiveRound, CarriesEachRanksDataToAllThatNeedIt) {
  for_all(200, [] {
    const CollectiveRound round = any_collective_round();
    std::vector<std::set<std::size_t>> heard_of(round.ranks);
    for (std::size_t rank = 0; rank < round.ranks; ++rank) heard_of[rank] = {rank};
    for (std::size_t step = 0; step < round.steps(); ++step) {
      const auto before = heard_of;
      for (const auto& [from, to] : pairs_in_step(round, true)) {
        heard_of[to].insert(before[from].begin(), before[from].end());
      }
    }
    if (round.collective == Collective::gather) heard_of.resize(1);
    for (const auto& ranks : heard_of) RC_ASSERT(ranks.size() == round.ranks);
  });
}

TEST(CollectiveRound, RestsAreSpreadEvenlyAroundTheirMean) {
  std::vector<Seconds> rests;
  for (unsigned round = 0; round < 4000; ++round) rests.push_back(rest_after(round, 1s, 7));
  std::ranges::sort(rests);
  EXPECT_GE(rests.front(), 0s);
  EXPECT_LT(rests.back(), 2s);
  EXPECT_NEAR(rests[1000].count(), 0.5, 0.06);
  EXPECT_NEAR(rests[3000].count(), 1.5, 0.06);
}

TEST(FlowGroupText, KeepsCollectivesPausesAndRails) {
  const TrafficOptions given = TrafficOptions::parse(
      {"--flows=name=g size=4KiB collective=gather hosts=c,a,b qps=2 pause=1.5us rails=all",
       "--flows=from=a to=b pause=0 rails=2", "--guids=1+2,3,4+5+6"});
  const TrafficOptions read = TrafficOptions::parse(given.arguments());
  const FlowGroup& gather = read.plan.groups.at(0);
  EXPECT_EQ(gather.shape.collective, Collective::gather);
  EXPECT_THAT(gather.members(), ElementsAre("c", "a", "b"));
  EXPECT_EQ(gather.shape.message_bytes, 4096);
  EXPECT_DOUBLE_EQ(gather.shape.pause.value().count(), 1.5e-6);
  EXPECT_EQ(gather.shape.rails, FlowShape::kAllRails);
  EXPECT_EQ(read.plan.groups.at(1).shape.pause, Seconds(0));
  EXPECT_THAT(read.guids, ElementsAre(ElementsAre(Guid{1}, Guid{2}), ElementsAre(Guid{3}),
                                      ElementsAre(Guid{4}, Guid{5}, Guid{6})));
}

TEST(FlowGroupText, RefusesHalfACollective) {
  const auto why = [](std::string_view text) {
    return refusal([&] { return FlowGroup::parse(text); });
  };
  EXPECT_THAT(why("collective=gather"), HasSubstr("at least two hosts"));
  EXPECT_THAT(why("collective=gather hosts=a,b,a"), HasSubstr("twice"));
  EXPECT_THAT(why("collective=gather hosts=a,b to=c"), HasSubstr("not from, to or pairing"));
  EXPECT_THAT(why("from=a to=b hosts=a,b"), HasSubstr("belongs to a collective"));
}

TEST(Rails, AreAsManyAsBothHostsOrAllOfACollectiveHave) {
  const TrafficPlan plan =
      plan_of_groups({"from=a to=b,c rails=all", "collective=allgather hosts=a,b,c rails=all",
                      "from=a to=b rails=2", "from=a to=d rails=4 probe=only"});
  EXPECT_THAT(wanted_rails(plan), ElementsAre(64, 64, 64, 1));
  EXPECT_THAT(rails_of_flows(plan, plan.flows(0), std::array{4U, 3U, 2U, 4U}),
              ElementsAre(3, 2, 2, 2, 2, 2, 1));
}

TEST(LockedBytes, FollowRailsAndTheMessagesOfACollective) {
  const auto mebibytes = [](const std::string& group) {
    return locked_bytes(plan_of_groups({group})) >> 20;
  };
  EXPECT_EQ(mebibytes("from=a to=b size=8MiB rails=3"), 24);
  EXPECT_EQ(mebibytes("from=a to=b size=8MiB rails=all"), 8);
  EXPECT_EQ(mebibytes("collective=allreduce hosts=h[1-4] size=8MiB rails=2 qps=2"), 4);
  EXPECT_EQ(mebibytes("collective=alltoall hosts=h[1-4] size=8MiB"), 12);
  EXPECT_EQ(mebibytes("collective=gather hosts=h[1-4] size=8MiB"), 24);
}

TEST(TrafficLimits, RefuseOnlyWhatAProgramCannotSend) {
  const auto why = [](Traffic traffic, const std::string& group) {
    return refusal([&] { check_limits(traffic, plan_of_groups({group}).groups); });
  };
  for (const Traffic traffic : {Traffic::verbs, Traffic::mpi}) {
    EXPECT_EQ(why(traffic, "collective=alltoall hosts=a,b qps=8 rails=all pause=1ms"),
              "<accepted>");
    EXPECT_EQ(why(traffic, "from=a to=b rails=2 pause=1ms"), "<accepted>");
  }
  EXPECT_THAT(why(Traffic::mpi, "from=a to=b qps=2"), HasSubstr("remove `qps`"));
  EXPECT_THAT(why(Traffic::mpi, "collective=gather hosts=a,b qps=9"), HasSubstr("up to 8"));
  EXPECT_THAT(why(Traffic::perftest, "collective=gather hosts=a,b"), HasSubstr("run a collective"));
  EXPECT_THAT(why(Traffic::perftest, "from=a to=b pause=1ms"), HasSubstr("remove `pause`"));
  EXPECT_THAT(why(Traffic::perftest, "from=a to=b rails=2"), HasSubstr("remove `rails`"));
}

}  // namespace
}  // namespace ibccsweep
