#include "formats/routing.hpp"

#include "tests/helpers.hpp"
#include "topology/dump.hpp"
#include "topology/fat_tree.hpp"
#include "topology/generation.hpp"
#include "topology/host_index.hpp"

namespace ibccsweep {
namespace {

Topology faulty_dump(const std::string& name) {
  return read_dump(load_source(project_file("tests/faults-1.1/" + name)));
}

TEST(Routing, IsAdaptiveOnlyWhereEngineOptionsAndSwitchesAllAllowIt) {
  const Topology hdr = build_fat_tree({.radix = 4, .rate = LinkRate::parse("HDR")});
  for (const auto& [text, is_adaptive] : std::map<std::string, bool>{
           {"", true},
           {"sm_priority 1", true},
           {"congestion_control FALSE", false},
           {"mlnx_congestion_control 0", true},
           {"mlnx_congestion_control 0\nrouting_engine (null)", true},
           {"mlnx_congestion_control 0\nRouting_Engine ftree", true},
           {"mlnx_congestion_control 0\nar_mode 0", false},
           {"routing_engine ftree,ar_updn", false},
           {"routing_engine dfp2", true},
           {"routing_engine updn\nar_mode 1\nadv_routing_engine ar_tree", true},
           {"routing_engine ar_ftree\nar_sl_mask 0xFFFE", false},
           {"routing_engine ar_ftree\nar_sl_mask 0x1", true},
           {"routing_engine ar_ftree\nar_transport_mask 0x8", false}}) {
    const RoutingFinding found = find_routing(hdr, ConfigFile(make_source("c", text)), nullptr);
    EXPECT_EQ(found.is_adaptive, is_adaptive) << text;
    EXPECT_THAT(found.sentence, HasSubstr(is_adaptive ? "is adaptive" : "are static"));
  }
  EXPECT_FALSE(find_routing(hdr, {}, &kUpstreamOpenSm).is_adaptive);
  EXPECT_FALSE(find_routing(faulty_dump("edr-iblinkinfo.txt"), {}, nullptr).is_adaptive);
}

TEST(Generation, IsTheSameByDeviceIdByDescriptionAndByLinks) {
  Topology mixed = faulty_dump("edr-leaves-hdr-spine.topo");
  const auto leaves = switches_that_cannot_mark(mixed, CcGeneration::dcqcn);
  EXPECT_THAT(leaves, ElementsAre(mixed.find("leaf1")[0], mixed.find("leaf2")[0]));
  for (Node& node : mixed.nodes) node.vendor = node.device = 0;
  EXPECT_EQ(switches_that_cannot_mark(mixed, CcGeneration::dcqcn), leaves);
  for (Node& node : mixed.nodes) node.description = "MF0;Quantum-2:rack/U1";
  EXPECT_EQ(switches_that_cannot_mark(mixed, CcGeneration::dcqcn), leaves);

  EXPECT_EQ(switch_generations(faulty_dump("hdr-iblinkinfo.txt")).begin()->first,
            CcGeneration::dcqcn);
  EXPECT_THAT(switches_that_cannot_mark(build_fat_tree({.radix = 4}), CcGeneration::dcqcn),
              IsEmpty());
}

TEST(Generation, TakesNoPlaneForARail) {
  const Topology xdr = faulty_dump("xdr-four-planes.topo");
  EXPECT_EQ(HostIndex(xdr, {}).find("g01").size(), 1);
  EXPECT_THAT(describe_planes(xdr).value_or(""), HasSubstr("4 planes"));
  EXPECT_FALSE(describe_planes(faulty_dump("rails-one-unit.topo")));
}

}  // namespace
}  // namespace ibccsweep
