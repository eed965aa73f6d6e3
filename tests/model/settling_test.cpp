#include "model/settling.hpp"

#include "tests/model/two_switches.hpp"

namespace ibccsweep::model {
namespace {

using namespace std::chrono_literals;

constexpr WindowRules kWindow{.length = 1000, .mtu = 4096};

/// A flow that has the same rate in every part, and that CC holds back if `regained` is given.
FlowCourse steady(double megabytes, std::optional<double> regained = std::nullopt) {
  FlowCourse flow{.regained = regained};
  flow.bytes.emplace().fill(megabytes * 1e6);
  flow.allowed.fill(regained ? 0.5 : 1);
  return flow;
}

bool settles(const std::vector<FlowCourse>& group, const WindowRules& window = kWindow) {
  return has_settled(group, window);
}

TEST(Settling, NeedsEqualHalvesAndAResult) {
  FlowCourse flow = steady(10);
  EXPECT_TRUE(settles({flow, steady(3)}));
  flow.latency_us = {20, 25};
  EXPECT_FALSE(settles({flow}));
  EXPECT_FALSE(settles({{.bytes = ByPart{9e6, 9e6, 9e6, 9e6, 1e7, 1e7, 1e7, 1e7}}}));
  EXPECT_FALSE(settles({{.bytes = ByPart{}, .lacks_result = true}}));
}

TEST(Settling, DistrustsALevelRateWhileTheSettingsAreSlowerThanTheWindow) {
  EXPECT_TRUE(settles({steady(10, 1), steady(10, 1)}));
  EXPECT_FALSE(settles({steady(10, 0.1), steady(10, 0.1)}));
  FlowCourse flow = steady(10, 5);
  flow.longest_memory = 2 * kWindow.length;
  EXPECT_FALSE(settles({flow}));
  flow = steady(10, 5);
  flow.allowed = {3, 3, 3, 3, 2, 2, 2, 2};
  EXPECT_FALSE(settles({flow}));
  flow.allowed = {99, 98, 97, 96, 95, 94, 93, 92};
  EXPECT_FALSE(settles({flow}));
}

TEST(Settling, BelievesUnequalSharesOnlyAfterEachSenderHasForgottenItsStart) {
  EXPECT_FALSE(settles({steady(10, 1), steady(5, 1)}));
  EXPECT_TRUE(settles({steady(10, 8), steady(5, 8)}));
  EXPECT_TRUE(settles({steady(10, 1), steady(5, 1)}, {1000, 4096, false}));
}

TEST(Settling, NeedsManyRandomRests) {
  FlowCourse flow = steady(10);
  flow.rests = 80;
  EXPECT_FALSE(settles({flow}));
  EXPECT_TRUE(settles({flow, flow}));
}

TEST(Settling, AsksLessOfASenderThatIsHardlySlowed) {
  EXPECT_DOUBLE_EQ(regained_for_its_loss(0.1, 0.25), 0.1);
  EXPECT_NEAR(regained_for_its_loss(0.1, 0.95), 0.5, 1e-9);
}

TEST(Settling, LengthensTheWindowUntilASlowTimerHasActed) {
  TwoSwitches fabric{.timing = {1ms, 2ms}};
  for (const char* host : {"h6", "h7"}) fabric.add(host, "h5");
  fabric.turn_cc_on();
  fabric.settings.adapters.levels.fill({.ccti_timer = 20'000, .ccti_increase = 1});
  EXPECT_FALSE(fabric.run().is_settled);
  fabric.timing.longest_window = 4s;
  const Measurement grown = fabric.run();
  EXPECT_TRUE(grown.is_settled);
  EXPECT_GT(grown.warmup, 20ms);
}

}  // namespace
}  // namespace ibccsweep::model
