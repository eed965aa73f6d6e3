#include "results/analysis/link_rates.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

/// One switch, whose ports a test cables one by one.
class CabledSwitch {
 public:
  explicit CabledSwitch(unsigned ports) { add_node(NodeType::switch_node, ports); }

  void cable(unsigned port, NodeType to, std::string_view rate) {
    add_node(to, 1);
    topology_.connect({0, port}, {topology_.nodes.size() - 1, 1}, LinkRate::parse(rate));
  }
  void cable_each(const std::vector<unsigned>& ports, NodeType to, std::string_view rate) {
    for (const unsigned port : ports) cable(port, to, rate);
  }
  void add_sharp_engine(unsigned port) {
    cable(port, NodeType::adapter, "4xHDR");
    topology_.nodes.back().description = "Mellanox Technologies Aggregation Node";
  }

  [[nodiscard]] std::vector<unsigned> degraded() const {
    std::vector<unsigned> ports;
    for (unsigned port = 1; port < topology_.nodes[0].ports.size(); ++port) {
      if (is_degraded(topology_, {0, port})) ports.push_back(port);
    }
    return ports;
  }

 private:
  void add_node(NodeType type, unsigned ports) {
    topology_.nodes.push_back({.type = type, .ports = std::vector<Port>(ports + 1)});
  }

  Topology topology_;
};

TEST(DegradedLinks, OfAnyMixOfSplitAndWholePortsOnlyTheDamagedOneIsFound) {
  for_all(300, [] {
    CabledSwitch leaf(81);
    leaf.add_sharp_engine(81);
    std::vector<std::pair<unsigned, NodeType>> halves;
    std::vector<std::pair<unsigned, NodeType>> wholes;
    const unsigned percent_split = pick(100);
    for (unsigned port = 1; port < 80; port += 2) {
      const NodeType to = port < 40 ? NodeType::adapter : NodeType::switch_node;
      if (pick(0, 99) < percent_split) {
        leaf.cable_each({port, port + 1}, to, "2xHDR");
        halves.emplace_back(port + pick(0, 1), to);
      } else {
        leaf.cable(port, to, "4xHDR");
        wholes.emplace_back(port, to);
      }
    }
    RC_ASSERT(leaf.degraded().empty());

    const auto& some = halves.size() > wholes.size() ? halves : wholes;
    const auto [port, to] = some[pick(static_cast<unsigned>(some.size() - 1))];
    leaf.cable(port, to, pick(0, 1) == 0 ? "1xHDR" : "2xEDR");
    RC_ASSERT(leaf.degraded() == std::vector{port});
  });
}

TEST(DegradedLinks, TwoLanesAmongFourAreDegradedUnlessThePortIsSplit) {
  for (const unsigned ports : {41U, 81U}) {
    CabledSwitch leaf(ports);
    leaf.cable_each({5, 7, 9, 11, 13, 15}, NodeType::adapter, "4xHDR");
    leaf.cable_each({1, 2, 3}, NodeType::adapter, "2xHDR");
    EXPECT_EQ(leaf.degraded(), (ports == 81 ? std::vector{3U} : std::vector{1U, 2U, 3U}));
  }
}

TEST(DegradedLinks, HostsMayAllBeNarrowerThanTheUplinks) {
  for (const auto& [hosts, uplinks] : {std::pair("2xHDR", "4xHDR"), {"4xQDR", "12xQDR"}}) {
    CabledSwitch leaf(41);
    leaf.add_sharp_engine(41);
    leaf.cable_each({1, 2}, NodeType::adapter, hosts);
    leaf.cable_each({21, 22, 23, 24}, NodeType::switch_node, uplinks);
    EXPECT_EQ(leaf.degraded(), std::vector<unsigned>());
  }
}

TEST(DegradedLinks, AnOnlyUplinkThatLostLanesIsFoundBesideTheHosts) {
  CabledSwitch leaf(41);
  leaf.cable_each({1, 2}, NodeType::adapter, "4xHDR");
  leaf.cable(21, NodeType::switch_node, "2xHDR");
  EXPECT_EQ(leaf.degraded(), std::vector{21U});
}

}  // namespace
}  // namespace ibccsweep
