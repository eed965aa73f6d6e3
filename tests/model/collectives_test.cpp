#include "tests/model/two_switches.hpp"

namespace ibccsweep::model {
namespace {

using namespace std::chrono_literals;

/// What a host's link takes for a mebibyte, with its headers.
constexpr double kMebibyteUs = 256 * (4096 + 26) / 2000.0;

RoundTime time_of(Collective collective, FlowShape shape) {
  TwoSwitches fabric{.timing = {5ms, 60ms}};
  fabric.add(collective, {"h4", "h5", "h6", "h7"}, shape);
  return fabric.run().flows.back().result.time.value();
}

TEST(Collectives, TakeAsLongAsTheBusiestLinkNeeds) {
  const std::map<Collective, double> mebibytes{{Collective::allreduce, 6},
                                               {Collective::allgather, 3},
                                               {Collective::alltoall, 3},
                                               {Collective::gather, 12}};
  for (const auto& [collective, count] : mebibytes) {
    for (const unsigned queue_pairs : {1U, 4U}) {
      EXPECT_NEAR(
          time_of(collective, {.message_bytes = 4 << 20, .queue_pairs = queue_pairs}).mean_us,
          1.01 * count * kMebibyteUs, 0.02 * count * kMebibyteUs)
          << kCollectives[collective] << queue_pairs;
    }
  }
}

TEST(Collectives, LeaveTheirRestsOutOfTheirTime) {
  for (const Collective collective :
       {Collective::allgather, Collective::alltoall, Collective::gather}) {
    const double busy = time_of(collective, {.message_bytes = 1 << 20}).mean_us;
    EXPECT_NEAR(time_of(collective, {.message_bytes = 1 << 20, .pause = 3ms}).mean_us, busy,
                0.02 * busy);
  }
}

TEST(Collectives, KeepTheirTimeBesideProbesAndThroughARestThatFillsTheWindow) {
  for (const Collective collective :
       {Collective::allreduce, Collective::alltoall, Collective::gather}) {
    const double plain = time_of(collective, {.message_bytes = 1 << 20}).mean_us;
    for (const FlowShape& shape : {FlowShape{.message_bytes = 1 << 20, .probe = Probe::beside},
                                   FlowShape{.message_bytes = 1 << 20, .pause = 60s}}) {
      EXPECT_NEAR(time_of(collective, shape).mean_us, plain, 0.02 * plain);
    }
  }
}

TEST(Collectives, RestAsLongAsTheyAreToldTo) {
  TwoSwitches fabric{.timing = {1ms, 400ms}};
  fabric.add(Collective::gather, {"h4", "h5"}, {.message_bytes = 1 << 20, .pause = 1ms});
  EXPECT_NEAR(fabric.shares().at(0), kMebibyteUs / (kMebibyteUs + 1000), 0.02);
}

TEST(Collectives, ShowAStallInTheTailOfTheirTimes) {
  TwoSwitches fabric{.timing = {1ms, 100ms}};
  fabric.add(Collective::allgather, {"h1", "h4"}, {.message_bytes = 8192});
  const RoundTime alone = fabric.run().flows.at(0).result.time.value();
  EXPECT_NEAR(alone.p99_us, alone.mean_us, 0.02 * alone.mean_us);
  fabric.add(Collective::gather, {"h5", "h2", "h3", "h6"},
             {.message_bytes = 1 << 20, .pause = 2ms});
  const RoundTime beside = fabric.run().flows.at(0).result.time.value();
  EXPECT_GT(beside.mean_us, 1.2 * alone.mean_us);
  EXPECT_GT(beside.p99_us, 5 * beside.mean_us);
}

}  // namespace
}  // namespace ibccsweep::model
