#include "cc/standard/parts.hpp"
#include "cc/units.hpp"
#include "operate/tune/constants.hpp"
#include "operate/tune/placement.hpp"
#include "operate/tune/scenario_builder.hpp"
#include "operate/tune/scenario_length.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "topology/fat_tree.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::tuning {
namespace {

TEST(FirstGuesses, WaitForAboutOneMarkOfEachSenderAtAnyLinkRate) {
  for_all(60, [] {
    const TuningScale scale{Gbps(8 * pick(1, 100)), pick(4, 24)};
    const TuningSpace space = standard::space_for(scale);
    RC_ASSERT(space.first_guesses.size() == 16U);
    for (const Candidate& guess : space.first_guesses) {
      RC_ASSERT(guess.size() == space.axes.size());
      std::map<std::string, std::string> values;
      for (std::size_t axis = 0; const Axis& each : space.axes) {
        values[each.name] = each.values.at(guess[axis++]).text;
      }
      const Seconds timer = Seconds(kTimerTick) * std::stod(values.at("ccti_timer"));
      const double marks = timer / scale.packet_time() / (std::stod(values.at("marking_rate")) + 1);
      RC_ASSERT(std::abs(std::log2(marks / scale.senders)) < 0.7);
      RC_ASSERT(values.at("victim_mask") == "all");
      RC_ASSERT(values.at("cct").find("linear") == std::string::npos);
    }
  });
}

TEST(HostRoles, ReadsRailsStorageAndMissingNamesFromDescriptions) {
  Topology tree = build_fat_tree({.radix = 6});
  const HostIndex hosts(tree, {});
  const std::map<std::string, std::string> renamed{{"h1", "oss01 mlx5_0"},
                                                   {"h2", "login1 mlx5_0"},
                                                   {"h3", "MT4123 ConnectX6 Mellanox Technologies"},
                                                   {"h4", "gpu1 mlx5_0"},
                                                   {"h7", "gpu1 mlx5_1"}};
  for (const auto& [host, description] : renamed) {
    tree.nodes[hosts.at(host).node].description = description;
  }

  const HostRoles roles(tree, {});
  EXPECT_EQ(roles.host_count(), 16);
  ASSERT_EQ(roles.storage.size(), 1);
  EXPECT_EQ(roles.storage[0].name, "oss01");
  const std::string said = join(roles.assumptions, "\n");
  EXPECT_THAT(said, HasSubstr("no host name for 1 adapter port"));
  EXPECT_THAT(said, HasSubstr("left out: login1"));
  EXPECT_THAT(said, HasSubstr("1 host has several: gpu1"));
  EXPECT_EQ(HostRoles(tree, {.hosts = Strings{"oss01", "h9"}}).host_count(), 2);
  EXPECT_EQ(HostRoles(tree, {.is_first_rail_only = true}).host_count(), 15);
  const HostRoles told(tree, {.storage = Strings{"gpu1"}});
  EXPECT_EQ(told.host_count(), 15);
  EXPECT_EQ(told.storage_ports.size(), 2);
}

TEST(HostRoles, TakesNoDeviceNameOrCommonWordForAHost) {
  for (const auto& [radix, description] :
       {std::pair{4U, "HCA-1"}, {4U, "mlx5_0 h1"}, {10U, "node HCA-1"}}) {
    Topology tree = build_fat_tree({.radix = radix});
    for (const PortRef port : tree.end_ports()) {
      if (Node& node = tree.nodes[port.node]; !node.is_switch()) node.description = description;
    }
    EXPECT_EQ(HostRoles(tree, {}).host_count(), radix * radix / 2) << description;
  }
}

// Each stage has its own seed, and all must agree on whether there is a victim.
TEST(HostChooser, FindsAVictimWithEverySeedOrWithNone) {
  const Topology tree = build_fat_tree({.radix = 12});
  const Routes routes = minhop_routes(tree);
  for_all(60, [&] {
    Strings hosts;
    for (unsigned leaf = 0; leaf < 12; ++leaf) {
      hosts.push_back(fmt::format("h{}", (6 * leaf) + pick(1, 6)));
    }
    hosts.push_back(fmt::format("h{}", pick(1, 72)));
    const HostRoles roles(tree, {.hosts = hosts});
    for (const unsigned seed : {1, 2, 3, 4}) {
      RC_ASSERT(HostChooser(roles, tree, routes, RoutingKind::by_tables, seed)
                    .hotspot(6, Spacing::spread)
                    .has_value() == (roles.host_count() == 13));
    }
  });
}

TEST(ScenarioBuilder, HasStorageServeAndRunNoJob) {
  const Topology tree = build_fat_tree({.radix = 6});
  const HostRoles roles(tree, {.storage = Strings{"h8", "h9"}});
  const Routes routes = minhop_routes(tree);
  const ScenarioBuilder builder(roles, tree, routes, {});
  const auto is_server = [](const std::string& host) { return host == "h8" || host == "h9"; };
  std::size_t served = 0;
  for_all(200, [&] {
    const JobMix mix = builder.mixes(pick(0, 1'000'000)).draw();
    const Scenario scenario = builder.from_mix(mix, "s");
    std::size_t hosts = 0;
    for (const FlowGroup& group : scenario.flows) {
      group.check();
      const Strings own = TrafficPlan{{group}}.hosts();
      const bool uses_storage = contains(scenario.storage_groups, group.name);
      RC_ASSERT(std::ranges::any_of(own, is_server) == uses_storage);
      RC_ASSERT(!uses_storage || std::ranges::all_of(group.from, is_server) ||
                std::ranges::all_of(group.to, is_server));
      hosts += std::ranges::count_if(own, std::not_fn(is_server));
    }
    const Strings all = TrafficPlan{scenario.flows}.hosts();
    RC_ASSERT(std::cmp_equal(hosts, std::ranges::count_if(all, std::not_fn(is_server))));
    served += scenario.storage_groups.size();
  });
  EXPECT_GT(served, 20);
}

TEST(ScenarioBuilder, PutsTwoJobsThatAreSpreadOnTheSameSwitches) {
  const Topology tree = build_fat_tree({.radix = 24});
  const HostRoles roles(tree, {});
  const Routes routes = minhop_routes(tree);
  const HostIndex index(tree, {});
  for_all(40, [&] {
    const Job job{Job::Kind::allreduce, 12, 1 << 20};
    const Scenario scenario = ScenarioBuilder(roles, tree, routes, {})
                                  .from_mix({.jobs = {job, job}, .seed = pick(0, 1000)}, "s");
    std::map<std::size_t, std::set<std::string>> jobs_on;
    for (const FlowGroup& group : scenario.flows) {
      for (const std::string& host : group.members()) {
        jobs_on[tree.port(index.at(host)).peer.value().node].insert(group.name);
      }
    }
    RC_ASSERT(
        std::ranges::any_of(jobs_on, [](const auto& leaf) { return leaf.second.size() == 2; }));
  });
}

TEST(ScenarioLength, ScalesAnyRestsAndSizesDownToAnAffordableLook) {
  for_all(100, [] {
    FlowGroup job = FlowGroup::of(Collective::allreduce, "job", {"a", "b", "c", "d"});
    job.shape.message_bytes = std::uint64_t{1} << pick(10, 30);
    const FlowGroup checkpoint{
        "checkpoint",
        {"e", "f", "g"},
        {"h"},
        Pairing::all,
        {.message_bytes = std::uint64_t{1} << pick(10, 30), .pause = Seconds(pick(0, 3600))}};
    Scenario scenario{.flows = {job, checkpoint}};
    const auto scaled = scale_down(scenario, Gbps(200), 1);
    RC_ASSERT(scenario.packets <= kMostPacketsOfOwn);
    RC_ASSERT(scaled.contains("job") == (scenario.flows[0].text() != job.text()));
    RC_ASSERT(scaled.contains("checkpoint") == (scenario.flows[1].text() != checkpoint.text()));
  });
}

TEST(HostChooser, GivesAVictimThatSharesALinkButNoHostWithTheHotspot) {
  for_all(40, [] {
    const Topology tree = build_fat_tree({.radix = 2 * pick(2, 5), .levels = pick(2, 3)});
    const Routes routes = minhop_routes(tree);
    const HostRoles roles(tree, {});
    const auto found = HostChooser(roles, tree, routes, RoutingKind::by_tables, pick(0, 1000))
                           .hotspot(pick(2, 24), static_cast<Spacing>(pick(0, 2)));
    RC_ASSERT(found.has_value());
    const auto& [hot, senders, from, to] = found.value();

    std::set<PortRef> hosts{hot.port, from.port, to.port};
    const auto victim = routes.path(tree, from.port, to.port);
    bool shares = false;
    for (const HostRoles::Host& sender : senders) {
      hosts.insert(sender.port);
      for (const PortRef exit : routes.path(tree, sender.port, hot.port)) {
        shares |= contains(victim, exit);
      }
    }
    RC_ASSERT(shares);
    RC_ASSERT(hosts.size() == senders.size() + 3);
  });
}

TEST(HostChooser, GivesAVictimThatIsNotAtTheSendersOwnBottleneck) {
  for_all(40, [] {
    const Topology tree = build_fat_tree({.radix = 2 * pick(3, 5), .levels = pick(2, 3)});
    const Routes routes = minhop_routes(tree);
    const HostRoles roles(tree, {});
    const HostChooser chooser(roles, tree, routes, RoutingKind::by_tables, pick(0, 1000));
    // Half of the six senders at most share its switch, and so its way out.
    RC_ASSERT(chooser.room_for_victim(chooser.hotspot(6, Spacing::spread).value()).count() >=
              0.49 * roles.link.count());
  });
}

}  // namespace
}  // namespace ibccsweep::tuning
