#include "tests/model/two_switches.hpp"
#include "tests/property.hpp"
#include "workload/qos_options.hpp"

namespace ibccsweep::model {
namespace {

using namespace std::chrono_literals;
using testing::DoubleNear;
using testing::ThrowsMessage;

ServiceLevels levels_under(const std::string& config, const Options& changes = {}) {
  return service_levels_under(ConfigFile(make_source("opensm.conf", config)), changes);
}

/// The shares of two flows to one host, on SL 0 and SL 1.
std::vector<double> shares_under(const std::string& config) {
  TwoSwitches fabric{.levels = levels_under(config)};
  fabric.add("h6", "h5");
  fabric.add("h7", "h5", {.service_level = 1});
  return fabric.shares();
}

auto are_split(double first) {
  return ElementsAre(DoubleNear(first, 0.01), DoubleNear(1 - first, 0.01));
}

TEST(ServiceLevels, ShareALinkByTheWeightsOfTheirLanes) {
  const std::string weights = "qos_vlarb_high 0:0\nqos_vlarb_low 0:195,1:65\n";
  EXPECT_THAT(shares_under(weights), are_split(0.5));
  EXPECT_THAT(shares_under("qos TRUE\n"), are_split(0.5));
  EXPECT_THAT(shares_under("qos TRUE\n" + weights), are_split(0.75));
  EXPECT_THAT(shares_under("qos TRUE\nqos_sl2vl 1,0\n" + weights), are_split(0.25));
  EXPECT_THAT(shares_under("qos TRUE\nmax_op_vls 1\n" + weights), are_split(0.5));
  EXPECT_THAT(shares_under("qos TRUE\nqos_swe_vlarb_low 0:65,1:65,1:130\n" + weights),
              are_split(0.25));
}

TEST(ServiceLevels, LetTheHighTableSendUpToItsLimit) {
  EXPECT_THAT(shares_under("qos TRUE\nqos_high_limit 4\n"), are_split(0.8));
  EXPECT_THAT(shares_under("qos TRUE\nqos_high_limit 255\n"), are_split(1));
}

TEST(ServiceLevels, GiveAStarvedCollectiveTheWholeTimeOfItsStall) {
  TwoSwitches fabric{.levels = levels_under("qos TRUE\nqos_high_limit 255\n"),
                     .timing = {1ms, 2ms}};
  fabric.add(Collective::allgather, {"h5", "h6"}, {.service_level = 1, .message_bytes = 8});
  fabric.add(Collective::gather, {"h5", "h4", "h7"}, {.message_bytes = 64 << 20});
  EXPECT_NEAR(fabric.run().flows.at(0).result.time.value().mean_us, 3000, 30);
}

TEST(ServiceLevels, SpareAVictimOnlyOnALaneOfItsOwn) {
  TwoSwitches fabric{.levels = levels_under("qos TRUE\n")};
  fabric.add_hotspot(1);
  EXPECT_GT(fabric.shares().at(0), 0.98);
  fabric.levels = levels_under("qos TRUE\n", {{"qos_sl2vl", "0,0,1"}});
  EXPECT_NEAR(fabric.shares().at(0), 1.0 / 6, 0.01);
}

TEST(ServiceLevels, NameAnSlThatCouldNeverSend) {
  EXPECT_THAT([] { shares_under("qos TRUE\nqos_sl2vl 0,15\n"); },
              ThrowsMessage<Error>(HasSubstr("drop all packets of SL 1")));
  EXPECT_THAT([] { shares_under("qos TRUE\nqos_ca_vlarb_low 2:64\n"); },
              ThrowsMessage<Error>(HasSubstr("adapters would never send a packet of SL 1")));
}

TEST(ServiceLevels, ShareTheBufferOfAPort) {
  // On a long cable, a flow sends one buffer in each round trip.
  TwoSwitches fabric{.assumptions = {.buffer_bytes = 16 * 65 * 64, .delay = 100us},
                     .timing = {5ms, 100ms}};
  fabric.add("h1", "h2");
  const double alone = fabric.shares().at(0);
  fabric.add("h6", "h7", {.service_level = 2, .probe = Probe::only});
  EXPECT_NEAR(fabric.shares().at(0) / alone, 1, 0.01);
  fabric.add("h4", "h5", {.service_level = 1});
  EXPECT_NEAR(fabric.shares().at(0) / alone, 0.5, 0.04);
}

/// Marks the packets of probes, and notes how long each notice takes to come back.
class NoticeTimer : public CongestionControl {
 public:
  NoticeTimer(unsigned level, Seconds& longest) : level_(level), longest_(longest) {}

  PortRules add_switch_port(Id /*link*/, PortRef /*port*/, std::uint32_t /*credits*/) override {
    return {0, 0};
  }
  bool marks(Id /*link*/, const Departure& packet, Random& /*random*/) override {
    return packet.credits == 1;
  }
  bool limits_whole_level(PortRef /*port*/) override { return false; }
  SenderRules add_sender(const Connection& /*connection*/) override { return {level_}; }
  bool sends_notice(Id /*sender*/, Time now) override {
    sent_.push_back(now);
    return true;
  }
  void notify(Id /*sender*/, Time now) override {
    longest_ = std::max(longest_, to_seconds(now - sent_.at(arrived_++)));
  }
  std::optional<Time> pause_after(Id /*sender*/, Time /*now*/, Time /*packet*/) override {
    return std::nullopt;
  }
  Throttling throttling(Id /*sender*/, Time /*now*/) override { return {}; }

 private:
  unsigned level_;
  Seconds& longest_;
  std::vector<Time> sent_;
  std::size_t arrived_ = 0;
};

TEST(ServiceLevels, LetANoticePassTheQueuesOfOtherLanes) {
  TwoSwitches fabric;
  fabric.add("h5", "h4", {.probe = Probe::only});
  for (const char* host : {"h6", "h7"}) fabric.add(host, "h5");
  const auto longest_on = [&](unsigned level) {
    Seconds longest{0};
    UnmarkedRun none;
    measure({fabric.topology, fabric.routes, fabric.assumptions}, fabric.flows,
            std::make_unique<NoticeTimer>(level, longest), fabric.timing, none, [] {});
    return longest;
  };
  EXPECT_GT(longest_on(0), 50us);
  EXPECT_LT(longest_on(1), 3us);
}

TEST(QosOptions, MeanWhatOpenSmMakesOfThem) {
  const ServiceLevels levels = levels_under(
      "qos TRUE\nmax_op_vls 3\nqos_sl2vl 1,0x2,010\nqos_ca_sl2vl (null)\nqos_high_limit 6\n"
      "qos_ca_high_limit -1\nqos_swe_high_limit 0\nqos_vlarb_low 0:64,1:0,2:32\n");
  EXPECT_EQ(levels.most_lanes, 4);
  EXPECT_EQ(levels.adapters.value().lane_of_level, (std::array<unsigned, 16>{1, 2, 8}));
  EXPECT_EQ(levels.adapters.value().high_limit, 6);
  EXPECT_EQ(levels.switches.value().high_limit, 0);
  EXPECT_EQ(levels.switches.value().low.at(2), (LaneWeight{2, 32}));
}

TEST(LaneArbiter, GivesBusyLanesTheirWeightsInWholePackets) {
  for_all(100, [] {
    const unsigned packet = pick(1, 65);
    PortLanes tables;
    std::array<unsigned, 4> wanted{};
    for (unsigned entries = pick(1, 8); entries > 0; --entries) {
      const auto [lane, weight] = tables.low.emplace_back(LaneWeight{pick(0, 3), pick(1, 255)});
      if (lane < 3) wanted.at(lane) += (weight + packet - 1) / packet;
    }
    const auto ready = [&](unsigned lane) { return lane < 3 ? packet : 0; };
    LaneArbiter arbiter(tables);
    for (int round = 0; round < 3; ++round) {
      std::array<unsigned, 4> sent{};
      for (unsigned i = 0; i < wanted[0] + wanted[1] + wanted[2]; ++i) {
        ++sent.at(arbiter.next(ready).value());
      }
      RC_ASSERT(sent == wanted);
    }
    RC_ASSERT(!arbiter.next([](unsigned /*lane*/) { return 0U; }));
  });
}

}  // namespace
}  // namespace ibccsweep::model
