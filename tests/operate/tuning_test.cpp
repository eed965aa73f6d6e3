#include "cc/standard/parts.hpp"
#include "cc/units.hpp"
#include "operate/tune/leaders.hpp"
#include "operate/tune/placement.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "topology/fat_tree.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::tuning {
namespace {

TEST(Plateau, PutsALeaderBesideACliffBehindALesserOneWithout) {
  const TuningSpace space{
      .axes = {{"a", listed_values({1, 2, 3, 4, 5, 6})}, {"b", listed_values({0, 1})}}};
  const Candidate peak{1, 0};
  const Candidate plain{4, 0};
  EXPECT_THAT(surroundings(peak, space), ElementsAre(peak, Candidate{0, 0}, Candidate{2, 0}));
  std::map<Candidate, double> worth{
      {peak, 6}, {{0, 0}, 6}, {{3, 0}, 5.5}, {plain, 5.5}, {{5, 0}, 5.5}};
  EXPECT_THAT(by_plateau({peak, plain}, space, worth), ElementsAre(plain, peak));
  worth[{2, 0}] = 6;
  EXPECT_THAT(by_plateau({plain, peak}, space, worth), ElementsAre(peak, plain));
}

TEST(Leaders, PreferASmallLossToASlightlyGreaterGain) {
  EXPECT_THAT(
      choose_leaders({{{0}, 6.1, 0.026}, {{1}, 6, 0.005}, {{2}, 3, 0}, {{1}, 6, 0.005}}, 0.03),
      ElementsAre(Candidate{1}, Candidate{0}, Candidate{2}));
}

TEST(Leaders, NeverScoreHigherForAGreaterLoss) {
  EXPECT_LT((Tradeoff{{0}, 6, 21.88}.gain_less_loss()), (Tradeoff{{1}, 2, 0.1}.gain_less_loss()));
  for_all(100, [] {
    const Tradeoff lesser{{0}, 1.0 * pick(1, 20), 0.01 * pick(0, 400)};
    const Tradeoff greater{{1}, lesser.victim_factor, lesser.worst_loss + (0.01 * pick(1, 3000))};
    RC_ASSERT(greater.gain_less_loss() <= lesser.gain_less_loss());
  });
}

TEST(Leaders, KeepPlacesForThoseThatLoseLittleHoweverManyGainMore) {
  for_all(40, [] {
    std::vector<Tradeoff> found;
    const std::size_t bold = pick(0, 30);
    const std::size_t careful = pick(0, 5);
    for (std::size_t i = 0; i < bold + careful; ++i) {
      found.push_back(i < bold ? Tradeoff{{i}, 1.0 * pick(20, 30), 0.025}
                               : Tradeoff{{i}, 1.0 * pick(2, 5), 0.01});
    }
    const auto leaders = choose_leaders(found, 0.03);
    const std::size_t kept =
        std::ranges::count_if(leaders, [&](const Candidate& leader) { return leader[0] >= bold; });
    RC_ASSERT(leaders.size() <= 12U);
    RC_ASSERT(kept >= std::min<std::size_t>(careful, 3));
    RC_ASSERT(leaders.size() - kept == std::min<std::size_t>(bold, 9));
  });
}

TEST(FirstGuesses, WaitForAboutOneMarkOfEachSenderAtAnyLinkRate) {
  for_all(60, [] {
    const TuningScale scale{Gbps(8 * pick(1, 100)), pick(4, 24)};
    const TuningSpace space = standard::space_for(scale);
    RC_ASSERT(space.first_guesses.size() == 24U);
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

  const HostRoles roles(tree, {}, std::nullopt);
  EXPECT_EQ(roles.host_count(), 15);
  ASSERT_EQ(roles.storage.size(), 1);
  EXPECT_EQ(roles.storage[0].name, "oss01");
  const std::string said = join(roles.assumptions, "\n");
  EXPECT_THAT(said, HasSubstr("no host name for 1 adapter port"));
  EXPECT_THAT(said, HasSubstr("left out: login1"));
  EXPECT_THAT(said, HasSubstr("1 host has several: gpu1"));
  EXPECT_EQ(HostRoles(tree, {}, Strings{"oss01", "h9"}).host_count(), 2);
}

TEST(HostRoles, TakesNoDeviceNameOrCommonWordForAHost) {
  for (const auto& [radix, description] :
       {std::pair{4U, "HCA-1"}, {4U, "mlx5_0 h1"}, {10U, "node HCA-1"}}) {
    Topology tree = build_fat_tree({.radix = radix});
    for (const PortRef port : tree.end_ports()) {
      if (Node& node = tree.nodes[port.node]; !node.is_switch()) node.description = description;
    }
    EXPECT_EQ(HostRoles(tree, {}, std::nullopt).host_count(), radix * radix / 2) << description;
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
    const HostRoles roles(tree, {}, hosts);
    for (const unsigned seed : {1, 2, 3, 4}) {
      RC_ASSERT(HostChooser(roles, tree, routes, seed).hotspot(6).has_value() ==
                (roles.host_count() == 13));
    }
  });
}

TEST(ScenarioBuilder, SendsToStorageOnASmallFabricToo) {
  Topology tree = build_fat_tree({.radix = 4});
  tree.nodes[HostIndex(tree, {}).at("h8").node].description = "oss1 mlx5_0";
  const HostRoles roles(tree, {}, std::nullopt);
  const Routes routes = minhop_routes(tree);
  const auto scenarios = ScenarioBuilder(roles, tree, routes, {}, false).for_search();
  EXPECT_EQ(std::ranges::count_if(
                scenarios,
                [](const Scenario& scenario) { return scenario.flows[0].to == Strings{"oss1"}; }),
            1);
}

TEST(HostChooser, GivesAVictimThatSharesALinkButNoHostWithTheHotspot) {
  for_all(40, [] {
    const Topology tree = build_fat_tree({.radix = 2 * pick(2, 5), .levels = pick(2, 3)});
    const Routes routes = minhop_routes(tree);
    const HostRoles roles(tree, {}, std::nullopt);
    const auto found = HostChooser(roles, tree, routes, pick(0, 1000)).hotspot(pick(2, 24));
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
    const HostRoles roles(tree, {}, std::nullopt);
    const HostChooser chooser(roles, tree, routes, pick(0, 1000));
    // Two of the six senders at most share its switch, and so its way out.
    RC_ASSERT(chooser.room_for_victim(chooser.hotspot(6).value()).count() >=
              0.49 * roles.link.count());
  });
}

}  // namespace
}  // namespace ibccsweep::tuning
