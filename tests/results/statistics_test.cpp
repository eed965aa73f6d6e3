#include "results/analysis/statistics.hpp"

#include <random>

#include "results/analysis/verdict.hpp"
#include "tests/sweep/pretended_run.hpp"

namespace ibccsweep {
namespace {

using testing::DoubleNear;

TEST(Statistics, GiveWhatTheTablesOfStudentsDistributionDo) {
  const Summary summary({4, 1, 10, 3, 2});
  EXPECT_EQ(summary.median, 3);
  // t(4) is 2.776 at 2.5%, and the variance is 12.5.
  EXPECT_NEAR(summary.interval().value().high, 4 + (2.776 * std::sqrt(12.5 / 5)), 1e-3);
  EXPECT_FALSE(Summary({1}).interval());

  // Equal variances of 1 in two samples of three have four degrees of freedom.
  const double error = std::sqrt(2.0 / 3);
  const double shift = 2.776 * error;
  const auto contrast =
      Contrast::between(Summary({shift - 1, shift, shift + 1}), Summary({-1, 0, 1})).value();
  EXPECT_NEAR(contrast.p_value(), 0.05, 1e-4);
  EXPECT_NEAR(contrast.interval().low, 0, 1e-3);
  EXPECT_NEAR(contrast.interval(5).low, shift - (4.604 * error), 1e-3);
  EXPECT_EQ(Contrast::between(Summary({2, 2}), Summary({1, 1})).value().interval().low, 1);
}

TEST(Statistics, AdjustRankAndExplain) {
  EXPECT_THAT(adjusted({0.04, 0.01, 0.03}),
              ElementsAre(DoubleNear(0.06, 1e-9), DoubleNear(0.03, 1e-9), DoubleNear(0.06, 1e-9)));
  const std::vector<double> rising{1, 2, 3, 4};
  EXPECT_DOUBLE_EQ(rank_correlation(rising, std::vector<double>{90, 8, 7, -1}).value(), -1);
  EXPECT_NEAR(rank_correlation(rising, std::vector<double>{1, 5, 5, 9}).value(), std::sqrt(0.9),
              1e-9);
  EXPECT_FALSE(rank_correlation(rising, std::vector<double>(4)));
  EXPECT_DOUBLE_EQ(explained_share({{1, 1}, {3, 3}}), 1);
  EXPECT_DOUBLE_EQ(explained_share({{1, 3}, {3, 1}}), 0);
}

struct Record {
  int claims = 0;
  int gains_covered = 0;
  int scores_covered = 0;
};

/// Every point is truly `gain` above the baseline, under noise of 1.
Record judge_noise(const std::string& schedule, double gain, int runs) {
  Campaign campaign = campaign_from(
      "sweep: {marking_rate: {from: 1, to: 6}, threshold: {from: 1, to: 10}}\nobjective: "
      "{maximize: trial}\n" +
      schedule);
  Record record;
  for (int seed = 1; seed <= runs; ++seed) {
    campaign.schedule.search.seed = seed;
    std::mt19937_64 random(seed);
    std::normal_distribution<double> noise;
    const Results results =
        play(campaign, [&](const Slot& slot) { return noise(random) + (slot.point ? gain : 0); });
    const Standings standings(results);
    const Conclusion conclusion(standings);
    const auto holds = [](const Interval& interval, double truth) {
      return interval.low <= truth && truth <= interval.high;
    };
    record.claims += conclusion.outcome == Outcome::better ? 1 : 0;
    record.gains_covered += holds(conclusion.judgement.value().interval.value(), gain) ? 1 : 0;
    record.scores_covered += holds(conclusion.score.value().interval().value(), gain) ? 1 : 0;
  }
  std::cout << fmt::format("{} claims, {} and {} covered, of {}\n", record.claims,
                           record.gains_covered, record.scores_covered, runs);
  return record;
}

TEST(Conclusion, SeldomClaimsAGainInPureNoise) {
  for (const char* schedule : {"search: {method: random, budget: 50}",
                               "search: {method: adaptive, budget: 50}", "repeats: 3"}) {
    const Record record = judge_noise(schedule, 0, 400);
    EXPECT_LE(record.claims, 20) << schedule;
    EXPECT_GE(record.gains_covered, 372) << schedule;
    EXPECT_LE(record.gains_covered, 398) << schedule;
  }
  EXPECT_GE(judge_noise("search: {method: random, budget: 50}", 0, 400).scores_covered, 364);
}

TEST(Conclusion, FindsAGainThatIsThere) {
  const Record record = judge_noise("search: {method: random, budget: 50}", 8, 200);
  EXPECT_GE(record.claims, 180);
  EXPECT_GE(record.gains_covered, 186);
}

TEST(Conclusion, DoesNotNameAPointThatWasLuckyOnce) {
  const Campaign campaign = campaign_from(
      "sweep: {marking_rate: {from: 0, to: 29}}\nobjective: {minimize: trial}\nsearch: {confirm: "
      "3}");
  const Results results = play(campaign, [](const Slot& slot) {
    const bool lucky = slot.point == 20U && slot.role == Role::regular;
    return lucky ? -50 : static_cast<double>(slot.point.value_or(40)) + (slot.repeat % 2 * 0.1);
  });
  const Standings standings(results);
  EXPECT_EQ(standings.ranked().front()->slot.point, 0);
  const Conclusion conclusion(standings);
  EXPECT_EQ(conclusion.winner->slot.point, 0);
  EXPECT_EQ(conclusion.outcome, Outcome::better);
  EXPECT_NEAR(conclusion.judgement.value().gain, 40, 0.1);
  EXPECT_EQ(standings.points.at(20).trials.size(), 4);
}

TEST(Statistics, HoldForNumbersWhoseSquaresDoNotFitADouble) {
  const std::vector<double> low{1, 1.1, 1.2, 1.1, 1, 1.3};
  const std::vector<double> high{1.5, 1.7, 1.4, 1.6};
  const auto huge = [](std::vector<double> values) {
    for (double& value : values) value *= 1e308;
    return values;
  };
  const Summary summary(huge(high));
  EXPECT_NEAR(summary.mean / 1e308, 1.55, 1e-12);
  EXPECT_NEAR(summary.median / 1e308, 1.55, 1e-12);
  EXPECT_NEAR(summary.interval().value().low / 1e308, Summary(high).interval().value().low, 1e-12);
  EXPECT_NEAR(Contrast::between(summary, Summary(huge(low))).value().p_value(),
              Contrast::between(Summary(high), Summary(low)).value().p_value(), 1e-12);
  EXPECT_NEAR(explained_share({huge(low), huge(high)}), explained_share({low, high}), 1e-12);
  const std::vector<double> times{1, 2, 3, 4, 5, 6};
  EXPECT_NEAR(trend_of(times, huge(low)).p_value, trend_of(times, low).p_value, 1e-12);
  EXPECT_EQ(Summary({1.7e308, -1.7e308}).interval().value().high,
            std::numeric_limits<double>::max());
}

}  // namespace
}  // namespace ibccsweep
