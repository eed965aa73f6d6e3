#include "results/analysis/metrics.hpp"

#include "tests/helpers.hpp"

namespace ibccsweep {
namespace {

TEST(Metric, TakesItsUnitAndDirectionFromItsName) {
  using enum Direction;
  for (const Metric& expected : {Metric{"w_victim_gbps", MetricUnit::gbps, maximize},
                                 {"gbps", MetricUnit::gbps, maximize},
                                 {"w_p99_latency_us", MetricUnit::microseconds, minimize},
                                 {"latency_test_gbps", MetricUnit::gbps, maximize},
                                 {"latency_test_fairness", MetricUnit::jain_index, maximize},
                                 {"fabric_xmit_wait", MetricUnit::ticks, minimize},
                                 {"fabric_switch_events", MetricUnit::events, minimize},
                                 {"fabric_uncounted_ports", MetricUnit::ports, minimize},
                                 {"job_elapsed", MetricUnit::unknown, minimize},
                                 {"job_bus", MetricUnit::unknown, maximize},
                                 {"said_timer", MetricUnit::unknown, maximize}}) {
    const Metric found = Metric::named(expected.name);
    EXPECT_EQ(found.unit, expected.unit) << expected.name;
    EXPECT_EQ(found.direction, expected.direction) << expected.name;
  }
}

TEST(Metric, FollowsTheObjectiveAndTheUpperLimitsOfItsRun) {
  ibccsweep::Run run{.aliases = {{"cost", "w_cost"}}, .direction = Direction::minimize};
  const auto direction = [&](const char* name) { return Metric::of(run, name).direction; };
  EXPECT_EQ(direction("w_cost"), Direction::maximize);
  run.definition = {{"objective.minimize", "(Cost)"}};
  EXPECT_EQ(direction("w_cost"), Direction::minimize);
  run.definition = {{"objective.minimize", "-w_time"}};
  EXPECT_EQ(direction("w_time"), Direction::maximize);
  run.definition = {{"objective.subject_to", "['w_gbps < 9', 'cost <= 5', 'w_size <> 1']"}};
  EXPECT_EQ(direction("w_cost"), Direction::minimize);
  EXPECT_EQ(direction("w_gbps"), Direction::maximize);
  EXPECT_EQ(direction("w_size"), Direction::maximize);
}

TEST(Metric, GivesTheScoreTheUnitThatItsTermsShare) {
  const auto unit = [](const char* objective) {
    return Metric::of({.definition = {{"objective.maximize", objective}}}, "score").unit;
  };
  EXPECT_EQ(unit("min(a_gbps, 4 * b_min_gbps)"), MetricUnit::gbps);
  EXPECT_EQ(unit("a_gbps / b_gbps"), MetricUnit::unknown);
  EXPECT_EQ(unit("a_gbps - b_us"), MetricUnit::unknown);
}

TEST(Metric, IsADetailWhileItHasNothingToTell) {
  Trial trial;
  for (const double value : {1, 0}) {
    trial.metrics.set("w_a_fairness", value);
    trial.metrics.set("w_settled", value);
    for (const char* name : {"w_a_min_gbps", "w_a_fairness", "w_settled"}) {
      EXPECT_EQ(is_detail(name, {&trial}), value == 1) << name;
    }
  }
  EXPECT_TRUE(is_detail("w_wait_us", {&trial}));
  EXPECT_FALSE(is_detail("w_a_gbps", {&trial}));
}

}  // namespace
}  // namespace ibccsweep
