#include <set>

#include "fabric/emulator/ibsim_files.hpp"
#include "support/pattern.hpp"
#include "tests/helpers.hpp"
#include "topology/dump.hpp"
#include "topology/fat_tree.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {
namespace {

Topology from_text(const std::string& text) { return read_dump(make_source("dump", text)); }

std::string two_switches() { return read_file(project_file("configs/two-switch.topo")); }

TEST(Dump, ReadsNodesAddressesAndRates) {
  const Topology topology = from_text(two_switches());
  EXPECT_EQ(topology.summary(), "2 switches, 7 adapter ports, 8 links");
  const Port& h4 = topology.port({topology.find("h4").at(0), 1});
  EXPECT_EQ(h4.guid, Guid{0x100007});
  EXPECT_EQ(h4.lid, Lid{6});
  EXPECT_EQ(h4.rate.value().gbps(), Gbps(16));
  EXPECT_EQ(topology.nodes[h4.peer.value().node].description, "s2");
}

TEST(Dump, ReadsBackWhatItWrites) {
  const Topology topology = from_text(two_switches());
  EXPECT_EQ(from_text(write_dump(topology)).hash(), topology.hash());
  EXPECT_NE(from_text(replace_all(two_switches(), "4xQDR", "4xEDR")).hash(), topology.hash());
}

TEST(Dump, ReadsThePortListingWithItsNoise) {
  const Topology topology = from_text(
      "DR path slid 0; dlid 0; 0 -> new Channel Adapter {0000000000000010} portnum 1 lid 0-0 \"\"\n"
      "CA     4  1 0x0000000000000011 4x ??? - SW     2  7 0x0000000000000020 ( 'n1 HCA-1' - 'edge "
      "# 1' )\n"
      "SW     2  7 0x0000000000000020 4x QDR - CA     4  1 0x0000000000000011 ( 'edge # 1' - 'n1 "
      "HCA-1' )\n"
      "SW     2  8 0x0000000000000020 4x SDR                                    'edge # 1'\n");
  EXPECT_EQ(topology.summary(), "1 switch, 1 adapter port, 1 link");
  EXPECT_EQ(topology.port({topology.find("edge # 1").at(0), 7}).rate, LinkRate::parse("4xQDR"));
}

TEST(Dump, NamesTheLineOfADumpThatIsCutOff) {
  const std::string text = two_switches();
  EXPECT_THAT(refusal([&] { return from_text(text.substr(0, text.find("caguid=0x100000"))); }),
              HasSubstr("dump:19: this cable leads to H-0000000000100000"));
  EXPECT_THAT(refusal([] { return from_text("hello\n"); }), HasSubstr("no links"));
}

TEST(Dump, RefusesTwoNodesWithOneGuid) {
  const std::string text = two_switches() + "Ca 1 \"H-000000000010000C\"\n";
  EXPECT_THAT(refusal([&] { return from_text(text); }),
              HasSubstr("nodes H-000000000010000c and H-000000000010000C both have the GUID"));
}

TEST(Dump, GivesTheCorpusItsCounts) {
  const Path corpus = project_file("../shared/corpus");
  if (!exists(corpus)) GTEST_SKIP() << "no corpus of other people's dumps at " << corpus;
  const Pattern row(R"(^(topology/\S+)\t.*\tswitches=(\d+) ca_ports=(\d+) links=(\d+))");
  const std::string manifest = read_file(corpus / "MANIFEST.tsv");
  int checked = 0;
  for (const auto line : split(manifest, '\n')) {
    const auto fields = row.search(line);
    if (!fields) continue;
    const Topology topology = read_dump(load_source(corpus / fields->at(1)));
    EXPECT_EQ(fmt::format("{} {} {}", topology.count_end_ports(NodeType::switch_node),
                          topology.count_end_ports(NodeType::adapter), topology.count_links()),
              fmt::format("{} {} {}", fields->at(2), fields->at(3), fields->at(4)))
        << fields->at(1);
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

TEST(FatTree, HasEveryPortCabledAndEveryNodeReachable) {
  EXPECT_EQ(build_fat_tree({4, 1}).summary(), "1 switch, 4 adapter ports, 4 links");
  EXPECT_EQ(build_fat_tree({36, 2}).summary(), "54 switches, 648 adapter ports, 1,296 links");
  const Topology tree = build_fat_tree({8, 3});
  EXPECT_EQ(tree.summary(), "80 switches, 128 adapter ports, 384 links");

  std::set<std::size_t> reached{0};
  for (int hop = 0; hop < 6; ++hop) {
    for (const std::size_t node : std::set(reached)) {
      for (const Port& port : tree.nodes[node].ports) {
        reached.insert(port.peer.value_or(PortRef()).node);
      }
    }
  }
  EXPECT_EQ(reached.size(), tree.nodes.size());
  EXPECT_THAT(refusal([] { return build_fat_tree({64, 3}); }), HasSubstr("LIDs"));
}

TEST(SimTopology, KeepsPortGuidsThatEqualTheirNodes) {
  Topology tree = build_fat_tree({2, 1, LinkRate::parse("NDR")});
  for (const std::size_t host : {0, 1}) {
    tree.nodes[host].guid = tree.nodes[host].ports[1].guid = Guid{0x500 + host};
  }
  const Topology cleaned = for_simulator(tree);
  for (const std::size_t host : {0, 1}) {
    EXPECT_EQ(cleaned.nodes[host].ports[1].guid, Guid{0x500 + host});
    EXPECT_EQ(cleaned.nodes[host].guid, Guid{0x4ff + host});
  }
  EXPECT_EQ(cleaned.nodes[0].ports[1].rate, LinkRate::parse("4xHDR"));
}

TEST(Hostlist, ExpandsInOrder) {
  EXPECT_THAT(expand_hostlist("n[09-10,3], r[1-2]x[1-2] login"),
              ElementsAre("n09", "n10", "n3", "r1x1", "r1x2", "r2x1", "r2x2", "login"));
  for (const char* text :
       {"n[1-", "n1]", "n[3-1]", "n[]", "n[1-99999999999]", "n[1-999][1-999]", "-oProxy"}) {
    EXPECT_NE(refusal([&] { return expand_hostlist(text); }), "<accepted>") << text;
  }
}

}  // namespace
}  // namespace ibccsweep
