#include <map>
#include <span>

#include "support/pattern.hpp"
#include "support/text.hpp"
#include "tests/helpers.hpp"
#include "tests/property.hpp"
#include "topology/dump.hpp"
#include "topology/fat_tree.hpp"

namespace ibccsweep {
namespace {

Topology read_listing(const std::string& text) { return read_dump(make_source("links", text)); }

std::string fault_file(const std::string& name) {
  return read_file(project_file("tests/faults/" + name));
}

const Port& addressed_port(const Topology& topology, PortRef ref) {
  return topology.port({ref.node, topology.nodes[ref.node].is_switch() ? 0 : ref.port});
}

/// One cable of 4xEDR as iblinkinfo prints it, by default or with -l.
std::string link_line(const Topology& topology, PortRef near, bool stands_alone) {
  const Node& node = topology.nodes[near.node];
  const PortRef far = topology.port(near).peer.value();
  const Port& here = addressed_port(topology, near);
  const Port& there = addressed_port(topology, far);
  std::string start = node.is_switch() ? "" : format_guid(here.guid);
  if (stands_alone) start = fmt::format("{} \"{:>30}\"", format_guid(here.guid), node.description);
  return fmt::format(
      "{} {:6} {:4}[  ] ==( 4X 25.78125 Gbps Active/  LinkUp)==>  {} {:6} {:4}[  ] \"{}\" ( )\n",
      start, raw(here.lid), near.port, stands_alone ? format_guid(there.guid) : "", raw(there.lid),
      far.port, topology.nodes[far.node].description);
}

std::string listing_of(const Topology& topology, bool stands_alone) {
  std::string text;
  for (std::size_t index = 0; index < topology.nodes.size(); ++index) {
    const Node& node = topology.nodes[index];
    if (!stands_alone) {
      text += node.is_switch()
                  ? fmt::format("Switch: {} {}:\n", format_guid(node.guid), node.description)
                  : fmt::format("CA: {}:\n", node.description);
    }
    for (unsigned port = 1; port < node.ports.size(); ++port) {
      text += link_line(topology, {index, port}, stands_alone);
    }
  }
  return text;
}

Topology any_edr_tree() {
  return build_fat_tree({2 * pick(1, 3), pick(1, 3), LinkRate::parse("EDR")});
}

void forget_lids(Topology& topology) {
  for (const PortRef ref : topology.end_ports()) topology.port(ref).lid = kPermissiveLid;
}

TEST(LinkInfo, GivesBackAnyFatTreeWithOrWithoutLids) {
  for_all(60, [] {
    Topology tree = any_edr_tree();
    if (pick(0, 1) == 1) forget_lids(tree);
    const Topology read = read_listing(listing_of(tree, pick(0, 1) == 1));
    RC_ASSERT(read.hash() == tree.hash());
    RC_ASSERT(read.summary() == tree.summary());
  });
}

TEST(LinkInfo, CutAnywhereGivesNoOtherFabric) {
  for_all(200, [] {
    const Topology tree = any_edr_tree();
    const std::string text = listing_of(tree, pick(0, 1) == 1);
    const std::string cut = text.substr(0, pick(static_cast<unsigned>(text.size())));
    if (refusal([&] { return read_listing(cut); }) == "<accepted>") {
      RC_ASSERT(read_listing(cut).hash() == tree.hash());
    }
  });
}

TEST(LinkInfo, DoesNotGuessAmongNodesWithOneNameAndNoLid) {
  Topology tree = build_fat_tree({4, 2, LinkRate::parse("EDR")});
  forget_lids(tree);
  for (Node& node : tree.nodes) node.description = node.is_switch() ? "SwitchIB" : "ConnectX";
  EXPECT_THAT(refusal([&] { return read_listing(listing_of(tree, false)); }),
              HasSubstr("iblinkinfo -l"));
  EXPECT_EQ(read_listing(listing_of(tree, true)).hash(), tree.hash());
}

TEST(LinkInfo, KnowsEachSpeedByItsSignallingRate) {
  for (const auto& [drawn, rate] :
       std::map<std::string, std::string>{{"1X 2.5 Gbps", "1xSDR"},
                                          {"4X 5.0 Gbps", "4xDDR"},
                                          {"12X 10.0 Gbps", "12xQDR"},
                                          {"4X 10.0 Gbps (FDR10)", "4xFDR10"},
                                          {"4X 14.0625 Gbps", "4xFDR"},
                                          {"2X 53.125 Gbps", "2xHDR"},
                                          {"4X 106.25 Gbps", "4xNDR"},
                                          {"4X 212.5 Gbps", "4xXDR"}}) {
    const std::string text =
        replace_all(fault_file("iblinkinfo.txt"), "4X      25.78125 Gbps", drawn);
    EXPECT_EQ(read_listing(text).usual_rate().text(), rate);
  }
}

TEST(LinkInfo, NamesTheLineOfAListingThatIsPartialOrDoubled) {
  const std::string text = fault_file("iblinkinfo.txt");
  EXPECT_THAT(
      refusal([&] { return read_listing(text.substr(text.find("Switch:"))); }),
      HasSubstr(
          "links:2: this cable leads to port 1 of \"alder01 mlx5_0\", and no line leads back"));
  EXPECT_THAT(refusal([&] { return read_listing(text + text); }), HasSubstr("also on line 2"));
  EXPECT_THAT(refusal([&] { return read_listing(replace_all(text, "Switch:", "")); }),
              HasSubstr("lacks the line that names its node"));
}

/// The lines of `iblinkinfo --switches-only -l`.
std::string switch_lines(const Topology& topology) {
  static const Pattern host_line(R"((?m)^0x\w+ " *h\d+ mlx5_0".*\n)");
  return host_line.replace(listing_of(topology, true), "");
}

TEST(LinkInfo, FindsTheAdaptersOfAnyFatTreeInItsSwitchesLines) {
  for_all(60, [] {
    Topology tree = any_edr_tree();
    if (pick(0, 1) == 1) forget_lids(tree);
    const Topology read = read_listing(switch_lines(tree));
    RC_ASSERT(read.hash() == tree.hash());
    RC_ASSERT(read.summary() == tree.summary());
  });
}

TEST(LinkInfo, DoesNotTakeAMissingSwitchForAnAdapter) {
  for_all(100, [] {
    const Topology tree = build_fat_tree({2 * pick(2, 3), pick(2, 3), LinkRate::parse("EDR")});
    const auto switches = static_cast<unsigned>(tree.count_end_ports(NodeType::switch_node));
    const Pattern lines_of_one(fmt::format(R"((?m)^0x\w+ " *s{}".*\n)", pick(1, switches)));
    const std::string text = lines_of_one.replace(switch_lines(tree), "");
    RC_ASSERT(refusal([&] { return read_listing(text); }).find("no line leads back") !=
              std::string::npos);
  });
}

TEST(LinkInfo, RefusesSwitchesLinesThatAreCutAfterAnyLine) {
  const std::string text =
      read_file(project_file("tests/faults-1.1/iblinkinfo-switches-only-line.txt"));
  // The first two lines alone are a whole fabric of one switch.
  const auto lines = words(text, "\n");
  for (std::size_t count = 3; count < lines.size(); ++count) {
    EXPECT_THAT(refusal([&] { return read_listing(join(std::span(lines).first(count), "\n")); }),
                HasSubstr("no line leads back"))
        << count;
  }
}

TEST(LinkInfo, ReadsPortLabelsOnAdaptersAndSwitches) {
  const Pattern port_number(R"( (\d+)\[)");
  for_all(60, [&] {
    const Topology tree = any_edr_tree();
    const Strings labels{R"( B24D0F0/1/\1[)", R"( 1/\1/2[)", R"( sw\1p1[)"};
    const std::string text =
        pick(0, 2) == 0 ? switch_lines(tree) : listing_of(tree, pick(0, 1) == 1);
    RC_ASSERT(read_listing(port_number.replace(text, labels[pick(0, 2)])).hash() == tree.hash());
  });
}

TEST(Dump, ReadsAnyFatTreeFromATerminalsLogWithoutTabs) {
  for_all(30, [] {
    const std::string text = write_dump(any_edr_tree());
    const std::string log =
        "[root@n1 ~]# ibnetdiscover\n" + replace_all(text, "\t", "") + "[root@n1 ~]# ";
    RC_ASSERT(write_dump(read_listing(log)) == write_dump(read_listing(text)));
  });
}

TEST(Dump, ReadsAnyBlankAsASpaceInEveryLayout) {
  for (const char* name : {"iblinkinfo.txt", "router-1x.topo", "lid-65535.topo"}) {
    const std::string text = fault_file(name);
    for (const char* blank : {"\t", "\u00a0"}) {
      EXPECT_EQ(write_dump(read_listing(replace_all(text, " ", blank))),
                write_dump(read_listing(text)))
          << name;
    }
  }
}

TEST(Dump, ReadsLid65535AsNoLid) {
  const Topology topology = read_listing(fault_file("lid-65535.topo"));
  EXPECT_EQ(topology.port({topology.find("alder03").at(0), 1}).lid, Lid{});
  EXPECT_THAT(refusal([] {
                return read_listing(replace_all(fault_file("lid-65535.topo"), "65535", "65534"));
              }),
              HasSubstr("LID 65534 is out of range"));
}

}  // namespace
}  // namespace ibccsweep
