// These tests compare each part of the model with what arithmetic predicts.

#include "tests/model/two_switches.hpp"

namespace ibccsweep::model {
namespace {

using namespace std::chrono_literals;

auto share(double wanted) { return testing::DoubleNear(wanted, wanted * 0.02); }

TEST(Model, SpreadsCongestionToTheVictim) {
  TwoSwitches fabric;
  fabric.add_hotspot();
  EXPECT_THAT(fabric.shares(), ElementsAre(share(1.0 / 6), share(1.0 / 6), share(1.0 / 6),
                                           share(1.0 / 3), share(1.0 / 3)));
}

TEST(Model, SparesAVictimOnAnotherVirtualLane) {
  TwoSwitches fabric;
  fabric.add_hotspot(1);
  EXPECT_THAT(fabric.shares().at(0), share(1));
  fabric.assumptions.virtual_lanes = 1;
  EXPECT_THAT(fabric.shares().at(0), share(1.0 / 6));
}

TEST(Model, GivesALoneFlowItsLinkAtEverySpeed) {
  const std::map<std::string, double> speeds{{"1xSDR", 2},   {"DDR", 16},    {"12xQDR", 96},
                                             {"FDR10", 40},  {"FDR", 54.55}, {"EDR", 100},
                                             {"2xHDR", 100}, {"NDR", 400},   {"XDR", 800}};
  for (const auto& [name, gbps] : speeds) {
    TwoSwitches fabric{.timing = {200us, Seconds(0.03 / gbps)}};
    for (Node& node : fabric.topology.nodes) {
      for (Port& port : node.ports) port.rate = LinkRate::parse(name);
    }
    fabric.add("h1", "h4");
    EXPECT_THAT(fabric.shares().at(0) * 16 / gbps, share(1)) << name;
  }
}

TEST(Model, HoldsASenderToTheRateOfItsEntry) {
  TwoSwitches fabric;
  fabric.add("h1", "h4");
  fabric.settings.table = CongestionTable::parse("0:0,3:2,1:3,0:9");
  for (const auto& [entry, rate] : {std::pair{0, 1.0}, {1, 0.8}, {2, 0.4}, {3, 0.1}, {200, 0.1}}) {
    fabric.settings.adapters.levels[0].ccti_min = entry;
    EXPECT_THAT(fabric.shares(), ElementsAre(share(rate))) << entry;
  }
}

TEST(Model, KeepsAnIndexForEachQueuePairOrEachLevel) {
  TwoSwitches fabric;
  fabric.add("h1", "h4", {.queue_pairs = 2});
  fabric.add("h1", "h5");
  fabric.add("h1", "h6", {.service_level = 1});
  fabric.settings.table = CongestionTable::parse("0:0,0:19,0:39");
  fabric.settings.adapters.levels[0].ccti_min = 1;
  fabric.settings.adapters.levels[1].ccti_min = 2;
  EXPECT_THAT(fabric.shares(), ElementsAre(share(0.1), share(0.05), share(0.025)));
  fabric.settings.adapters.port_control = 1;
  EXPECT_THAT(fabric.shares(), ElementsAre(share(0.1 / 3), share(0.05 / 3), share(0.025)));
}

/// The time of a message of one packet over one switch, and of its acknowledgement, at 16 Gb/s.
double round_trip_ns(double payload) {
  return 680 + (2 * (((payload + 26 + 4 + 26) / 2) + (2 * 150)));
}

TEST(Model, PaysForHeadersAndWaitsForAcknowledgements) {
  TwoSwitches fabric;
  fabric.add("h1", "h2", {.message_bytes = 52});
  fabric.add("h4", "h5", {.message_bytes = 4096, .depth = 1});
  fabric.timing = {100us, 2ms};
  EXPECT_THAT(fabric.shares(), ElementsAre(share(2.0 / 3), share(2048 / round_trip_ns(4096))));
}

TEST(Model, TimesAProbeOnAnIdleFabric) {
  TwoSwitches fabric;
  fabric.add("h1", "h2", {.probe = Probe::only});
  const FlowResult result = fabric.run().flows.at(0).result;
  EXPECT_FALSE(result.gbps);
  EXPECT_NEAR(result.latency.value().p99_us, round_trip_ns(8) / 1000, 1e-4);
}

TEST(Model, MakesAnAcknowledgementWaitBehindTheQueueOnItsWayBack) {
  TwoSwitches fabric;
  fabric.add("h5", "h4", {.probe = Probe::only});
  fabric.add("h6", "h5");
  fabric.add("h7", "h5");
  // Two full buffers of 15 packets wait for the port to h5.
  const double queue_us = 2 * 15 * (4096 + 26) / 2000.0;
  EXPECT_NEAR(fabric.run().flows.at(0).result.latency.value().median_us, queue_us, 0.1 * queue_us);
  fabric.flows.at(0).shape.service_level = 1;
  EXPECT_LT(fabric.run().flows.at(0).result.latency.value().median_us, 5);
}

TEST(Model, MarksAtItsRateWhatIsLargeEnoughAndOverTheThreshold) {
  TwoSwitches fabric;
  fabric.add("h6", "h5");
  fabric.add("h7", "h5");
  EXPECT_EQ(fabric.marks(), 0);
  const double packets = 0.02 * 2e9 / (4096 + 26);
  fabric.settings.switches = {.threshold = 1, .packet_size = 65};
  EXPECT_THAT(fabric.marks() / packets, share(1));
  fabric.settings.switches.marking_rate = 3;
  EXPECT_NEAR(fabric.marks() / packets, 0.25, 0.02);
  fabric.settings.switches.packet_size = 66;
  EXPECT_EQ(fabric.marks(), 0);

  // With a send queue of four packets each, three to five of the buffer's sixteen are waiting.
  for (PlacedFlow& flow : fabric.flows) flow.shape = {.message_bytes = 4096, .depth = 4};
  fabric.settings.switches = {.threshold = 9};
  EXPECT_EQ(fabric.marks(), 0);
  fabric.settings.switches.threshold = 14;
  EXPECT_GT(fabric.marks(), 0);
}

TEST(Model, LetsAVictimPortMarkOnlyWithinTheMask) {
  TwoSwitches fabric;
  fabric.add_hotspot();
  fabric.settings.switches.threshold = 8;
  EXPECT_EQ(fabric.run().flows.at(0).marks, 0);
  fabric.settings.switches.victim_mask.set(36);
  EXPECT_GT(fabric.run().flows.at(0).marks, 0);
}

TEST(Model, NeedsTheMaskWhereTheReceiverIsTheBottleneck) {
  TwoSwitches fabric;
  fabric.assumptions.receive_gbps = Gbps(12);
  fabric.add("h6", "h5");
  fabric.add("h7", "h5");
  fabric.settings.switches.threshold = 8;
  EXPECT_THAT(fabric.shares(), ElementsAre(share(0.375), share(0.375)));
  EXPECT_EQ(fabric.marks(), 0);
  fabric.settings.switches.victim_mask.set(2);
  EXPECT_GT(fabric.marks(), 0);
}

TEST(Model, FreesTheVictimWithCcOn) {
  TwoSwitches fabric;
  fabric.add_hotspot();
  fabric.turn_cc_on();
  EXPECT_GT(fabric.shares().at(0), 0.9);
}

TEST(TableIndex, RisesByNoticesAndFallsByATimerThatTheyDoNotRestart) {
  const std::vector<TableEntry> table(8);
  standard::TableIndex sender{.index = 1, .floor = 1, .increase = 3, .period = 100, .table = table};
  const auto index_at = [&](Time time) {
    sender.decay(time);
    return sender.index;
  };
  sender.take_notice(1000);
  sender.take_notice(1090);
  sender.take_notice(1095);
  EXPECT_EQ(index_at(1099), 7);
  EXPECT_EQ(index_at(1100), 6);
  EXPECT_EQ(index_at(1350), 4);
  EXPECT_EQ(index_at(9050), 1);
  sender.take_notice(9070);
  EXPECT_EQ(index_at(9169), 4);
  EXPECT_EQ(index_at(9170), 3);
}

}  // namespace
}  // namespace ibccsweep::model
