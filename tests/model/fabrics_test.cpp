// These tests run the model on random fabrics and on faulty routes.

#include "model/engine.hpp"
#include "model/simulation.hpp"
#include "tests/model/two_switches.hpp"
#include "tests/property.hpp"

namespace ibccsweep::model {
namespace {

using namespace std::chrono_literals;

/// Hosts come first among the nodes, and host i is on switch i modulo their number.
struct Wiring {
  Topology topology;
  std::size_t hosts;

  Wiring(std::size_t host_count, std::size_t switches, const std::function<LinkRate()>& rate)
      : hosts(host_count) {
    topology.nodes.resize(hosts + switches);
    for (std::size_t node = 0; node < topology.nodes.size(); ++node) {
      if (node >= hosts) topology.nodes[node].type = NodeType::switch_node;
      topology.nodes[node].description = fmt::format("n{}", node);
    }
    for (std::size_t host = 0; host < hosts; ++host) cable(host, hosts + (host % switches), rate());
  }

  PortRef cable(std::size_t from, std::size_t to, LinkRate rate) {
    const auto new_port = [&](std::size_t node) {
      topology.nodes[node].ports.emplace_back();
      return PortRef{node, static_cast<unsigned>(topology.nodes[node].ports.size() - 1)};
    };
    const PortRef exit = new_port(from);
    topology.connect(exit, new_port(to), rate);
    return exit;
  }
};

LinkRate pick_rate() { return {1U << pick(0, 2), static_cast<LaneSpeed>(pick(0, 6))}; }

Settings pick_settings() {
  Settings settings{.switches = {.victim_mask = pick(0, 0xffff),
                                 .threshold = pick(0, 15),
                                 .marking_rate = pick(0, 4)}};
  settings.adapters.port_control = pick(0, 1);
  settings.adapters.levels.fill({pick(0, 20), pick(0, 3), 0, pick(0, 2)});
  for (unsigned entries = pick(0, 12); entries > 0; --entries) {
    settings.table.entries.push_back({pick(0, 3), pick(0, 9)});
  }
  return settings;
}

void check_lossless(const Engine& engine, Time now) {
  const Network& network = engine.network();
  const Engine::PacketAudit audit = engine.audit();
  RC_ASSERT(engine.made() == engine.delivered() + audit.packets);
  for (Id channel = 0; channel < audit.held.size(); ++channel) {
    RC_ASSERT(audit.held[channel] <= network.buffer_credits);
    RC_ASSERT(audit.held[channel] + network.outputs[channel].channel.credits ==
              network.buffer_credits);
  }
  // The packet that is being sent counts in full.
  for (const auto& [channel, link] : network.outputs) {
    RC_ASSERT(link.sending + link.stalled <= now + std::ranges::max(network.paces));
  }
  RC_ASSERT(audit.deadlocked.empty());
}

TEST(Model, LosesNothingAndOverfillsNothingOnRandomTrees) {
  for_all(100, [] {
    const unsigned switches = pick(1, 6);
    Wiring wiring(pick(2, 12), switches, pick_rate);
    for (unsigned i = 1; i < switches; ++i) {
      wiring.cable(wiring.hosts + i, wiring.hosts + pick(0, i - 1), pick_rate());
    }
    const Routes routes = minhop_routes(wiring.topology);
    std::vector<PlacedFlow> flows;
    for (unsigned count = pick(1, 20); count > 0; --count) {
      const auto hosts = static_cast<unsigned>(wiring.hosts);
      const unsigned from = pick(0, hosts - 1);
      flows.push_back(
          {{{{from, 1}, {(from + pick(1, hosts - 1)) % hosts, 1}}},
           {pick(0, 4), pick(1, 20'000), pick(1, 200), pick(1, 3), static_cast<Probe>(pick(0, 2))},
           count});
    }
    const std::array settings{pick_settings(), pick_settings()};
    const Assumptions assumptions{.buffer_bytes = pick(4160, 40'000),
                                  .mtu = 256U << pick(0, 4),
                                  .delay = 1ns * pick(0, 2000),
                                  .virtual_lanes = pick(1, 4),
                                  .routing = static_cast<RoutingKind>(pick(0, 1))};
    Engine engine(Network({wiring.topology, routes, assumptions}, flows,
                          simulated_control([&](PortRef port) -> const Settings& {
                            return settings.at(port.node % 2);
                          }),
                          5us),
                  pick(0, 1000));
    Time now = 0;
    for (int look = 0; look < 20; ++look) {
      engine.run_until(now += to_time(1ns * pick(1, 60'000)), [] {});
      check_lossless(engine, now);
    }

    // By the receivers' count, no cable has carried more than its rate allows.
    std::map<PortRef, double> bits;
    for (const QueuePair& pair : engine.network().pairs) {
      const auto [from, to] = flows[pair.flow].rails[0];
      for (const PortRef port : routes.path(wiring.topology, from, to)) {
        bits[port] += 8.0 * static_cast<double>(pair.bytes);
      }
    }
    for (const auto& [port, carried] : bits) {
      RC_ASSERT(carried <=
                wiring.topology.port(port).rate.value().gbps().bytes_in(to_seconds(now)) * 8);
    }
    RC_ASSERT(engine.delivered() > 0U);
  });
}

/// Five switches in a ring, each with a host, and routes that only go clockwise.
Simulated around_a_ring(const std::string& flows) {
  constexpr std::size_t kSize = 5;
  const LinkRate rate = LinkRate::parse("EDR");
  Wiring ring(kSize, kSize, [&] { return rate; });
  Routes routes{std::vector<std::vector<std::uint8_t>>(2 * kSize)};
  Load load{{{FlowGroup::parse(flows)}}};
  for (std::size_t i = 0; i < kSize; ++i) {
    const PortRef onward = ring.cable(kSize + i, kSize + ((i + 1) % kSize), rate);
    routes.tables[kSize + i].assign(kSize + 1, static_cast<std::uint8_t>(onward.port));
    routes.tables[kSize + i][i + 1] = 1;
    routes.lids[{i, 1}] = static_cast<Lid>(i + 1);
  }
  for (const std::string& host : load.plan.hosts()) load.ports.push_back({std::stoul(host), 1});
  const Settings off;
  return simulate(
      {{ring.topology, routes, {.window = 1ms}},
       {&load, 1},
       [&] { return simulated_control([&](PortRef) -> const Settings& { return off; }); }},
      [] {});
}

TEST(Model, NamesADeadlockOnlyWhereThereIsOne) {
  EXPECT_THAT(around_a_ring("from=0,1,2,3,4 to=3,4,0,1,2 pairing=in-order").failure,
              HasSubstr("deadlocked: its routes have a credit loop, and n5/2, n6/3"));
  const Simulated open_ring = around_a_ring("from=0,1,2 to=3,4,0 pairing=in-order");
  EXPECT_EQ(open_ring.failure, "");
  EXPECT_THAT(open_ring.reports.at(0), HasSubstr("settled=1"));
}

TEST(RouteDumps, AreRefusedUnlessWholeAndOfThisFabric) {
  const TwoSwitches fabric;
  const std::string whole =
      "Unicast lids [0x0-0x9] of switch Lid 2 guid 0x0000000000200000 (s1):\n  Lid  Out   "
      "Destination\n"
      "0x0001 001 : (Channel Adapter portguid 0x0000000000100001: 'h1 mlx4_0')\n"
      "0x0021 002 : (Channel Adapter portguid 0x0000000000100003: 'h2 mlx4_0')\n2 valid lids "
      "dumped \n";
  const auto read = [&](const std::string& text) {
    return read_route_dumps(fabric.topology, {make_source("lfts", text)});
  };
  // h2 has had another LID since the topology was dumped.
  const HostIndex hosts(fabric.topology, {});
  EXPECT_EQ(read(whole).path(fabric.topology, hosts.at("h1"), hosts.at("h2")).back().port, 2);
  EXPECT_THROW((void)read(whole).path(fabric.topology, hosts.at("h1"), hosts.at("h3")), Error);

  for (std::size_t size = 0; size < whole.size() - 2; ++size) {
    EXPECT_NE(refusal([&] { return read(whole.substr(0, size)); }), "<accepted>") << size;
  }
  const auto why = [&](const char* from, const char* to) {
    return refusal([&] { return read(replace_all(whole, from, to)); });
  };
  EXPECT_THAT(why("2 valid", "3 valid"), HasSubstr("lfts:5:1: the table above has 2 entries"));
  EXPECT_THAT(why("200000", "200007"), HasSubstr("the topology has no switch 0x0000000000200007"));
  EXPECT_THAT(why("0x0021", "0x0001"), HasSubstr("this LID for another port"));
  EXPECT_THAT(why("2 valid lids dumped", "ibroute: iberror: failed"),
              HasSubstr("dump of this table failed"));
}

}  // namespace
}  // namespace ibccsweep::model
