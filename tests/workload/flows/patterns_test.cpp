#include "workload/flows/patterns.hpp"

#include <set>

#include "tests/campaign/fixture.hpp"
#include "workload/flows/limits.hpp"
#include "workload/flows/options.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

Strings numbered_hosts(std::size_t count) {
  Strings hosts;
  for (std::size_t i = 0; i < count; ++i) hosts.push_back(fmt::format("n{}", i));
  return hosts;
}

TrafficPlan plan_of(TrafficPattern pattern, std::size_t hosts, std::uint64_t seed = 1) {
  return {pattern_groups(pattern, numbered_hosts(hosts), seed)};
}

TEST(Bisection, MeasuresEachPairAcrossTheHalvesOnce) {
  for (std::size_t count = 2; count <= 33; ++count) {
    const TrafficPlan plan = plan_of(TrafficPattern::bisection, count);
    ASSERT_EQ(plan.steps(), (count + 1) / 2);
    std::set<Flow> seen;
    for (std::size_t step = 0; step < plan.steps(); ++step) {
      std::set<std::uint32_t> busy;
      for (const Flow& flow : plan.flows(step)) {
        EXPECT_TRUE(flow.from < count / 2 && flow.to >= count / 2);
        EXPECT_TRUE(seen.insert(flow).second) << "a pair is repeated among " << count;
        busy.insert({flow.from, flow.to});
      }
      EXPECT_EQ(busy.size(), count / 2 * 2) << "a host has two flows, or rests without need";
    }
    EXPECT_EQ(seen.size(), count / 2 * (count - count / 2));
  }
}

TEST(Permutation, GivesEveryHostOneFlowEachWay) {
  for (std::size_t count = 2; count <= 20; ++count) {
    std::set<std::uint32_t> senders;
    std::set<std::uint32_t> receivers;
    for (const Flow& flow : plan_of(TrafficPattern::permutation, count).flows(0)) {
      senders.insert(flow.from);
      receivers.insert(flow.to);
    }
    EXPECT_EQ(senders.size(), count);
    EXPECT_EQ(receivers.size(), count);
  }
  EXPECT_NE(plan_of(TrafficPattern::permutation, 20, 1).flows(0),
            plan_of(TrafficPattern::permutation, 20, 2).flows(0));
}

TEST(Patterns, IncastAndAllToAllHaveTheirFlows) {
  EXPECT_THAT(plan_of(TrafficPattern::incast, 4).groups.at(0).text(),
              HasSubstr("from=n1,n2,n3 to=n0 "));
  EXPECT_EQ(plan_of(TrafficPattern::all_to_all, 5).flows(0).size(), 20);
  EXPECT_THAT(refusal([] { return plan_of(TrafficPattern::incast, 1); }), HasSubstr("at least 2"));
}

/// Hosts 0 to `split` - 1 hang on one switch, and the rest on another.
PathFinder across_two_switches(std::size_t split) {
  return [split](std::size_t from, std::size_t to) {
    std::vector<PortRef> path{{from, 1}};
    if ((from < split) != (to < split)) path.push_back({100, from < split ? 1U : 2U});
    path.push_back({to, 2});
    return path;
  };
}

TEST(Victim, SharesALinkButNoHostWithTheContributors) {
  TrafficPlan plan = plan_of(TrafficPattern::victim, 7);
  place_victim(numbered_hosts(7), across_two_switches(3), plan.groups);
  EXPECT_THAT(plan.groups.at(0).text(), HasSubstr("name=victim from=n3 to=n1 "));
  EXPECT_THAT(plan.groups.at(1).text(), HasSubstr("name=contributors from=n2,n4,n5,n6 to=n0 "));

  for (const std::size_t split : {0, 1}) {
    EXPECT_THAT(
        refusal([&] { place_victim(numbered_hosts(7), across_two_switches(split), plan.groups); }),
        HasSubstr("there can be no victim"));
  }
}

TEST(TrafficOptions, SurviveTheirCommandLine) {
  const TrafficOptions options = TrafficOptions::parse(
      {"--flows", "name=a from=n[1-2] to=n[3-4] pairing=in-order size=1.5KiB sl=3 depth=7 qps=2",
       "--flows=from=n4 to=n5 probe=only size=2kB", "--duration", "1m", "--until-input", "--guids",
       "1,2,3,4,0xf", "--gid-index", "0", "--device", "mlx5_1", "--port", "2", "--local"});
  EXPECT_THAT(options.plan.hosts(), ElementsAre("n1", "n2", "n3", "n4", "n5"));
  EXPECT_THAT(options.plan.flows(0), ElementsAre(Flow{0, 0, 2}, Flow{0, 1, 3}, Flow{1, 3, 4}));
  EXPECT_EQ(options.plan.groups[0].shape.message_bytes, 1536);
  EXPECT_EQ(options.plan.groups[1].shape.message_bytes, 2000);
  EXPECT_EQ(options.plan.warmup, 2s);
  EXPECT_EQ(TrafficOptions::parse(options.arguments()).arguments(), options.arguments());
}

TEST(TrafficOptions, NameWhatIsWrong) {
  const auto why = [](const Strings& line) {
    return refusal([&] { TrafficOptions::parse(line); });
  };
  EXPECT_THAT(why({}), HasSubstr("no --flows"));
  EXPECT_THAT(why({"--flows"}), HasSubstr("--flows needs a value"));
  EXPECT_THAT(why({"--fast"}), HasSubstr("--fast is not an option"));
  EXPECT_THAT(why({"--flows=from=a to=b", "stray"}), HasSubstr("stray is not an option"));
  EXPECT_THAT(why({"--flows=from=a to=b siz=1"}), HasSubstr("did you mean \"size\""));
  EXPECT_THAT(why({"--flows=from=a,b to=b,c pairing=in-steps"}),
              HasSubstr("b would send to itself"));
  EXPECT_THAT(why({"--flows=from=a,b to=c pairing=in-order"}), HasSubstr("as many hosts"));
}

TEST(PerftestTimes, AreWholeSecondsAroundTheWindow) {
  TrafficPlan plan = plan_of(TrafficPattern::bisection, 4);
  plan.duration = 5s;
  EXPECT_EQ(PerftestTimes(plan).margin, 1);
  EXPECT_EQ(PerftestTimes(plan).total, 5);
  EXPECT_EQ(sending_time(Traffic::perftest, plan), 10s);
}

TEST(FlowWorkloads, AreCheckedAgainstTheirSite) {
  const auto why = [](const std::string& site, const std::string& workload) {
    return refusal([&] {
      return campaign_from(fmt::format(
          "site: {{fabric: {{kind: hardware}}, {}}}\nsweep: {{var_n: [1, 16]}}\nworkloads:\n"
          "  - {{name: c, command: [x]}}\n  - {{name: w, {}}}",
          site, workload));
    });
  };
  EXPECT_EQ(why("hosts: 'h[1-4]'", "pattern: incast, size: '{{var_n}}KiB'"), "<accepted>");
  EXPECT_THAT(why("hosts: 'h[1-4]'", "pattern: incast, sl: '{{var_n}}'"), HasSubstr("sl 16"));
  EXPECT_THAT(why("hosts: 'h[1-4]'", "pattern: victim"), HasSubstr("at least 5 hosts"));
  EXPECT_THAT(why("traffic: verbs", "pattern: incast"), HasSubstr("name them under hosts"));
  EXPECT_THAT(why("hosts: 'h[1-4]'", "pattern: bisection, alongside: c"), HasSubstr("in steps"));
  EXPECT_THAT(why("traffic: perftest", "flows: {a: {from: x, to: y, probe: true}}"),
              HasSubstr("cannot time probes"));
  EXPECT_THAT(why("traffic: mpi", "flows: {a: {from: x, to: y, sl: 1}, b: {from: y, to: x}}"),
              HasSubstr("one SL"));
}

}  // namespace
}  // namespace ibccsweep
