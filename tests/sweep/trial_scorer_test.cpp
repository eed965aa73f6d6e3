#include "sweep/trial_scorer.hpp"

#include "tests/campaign/fixture.hpp"

namespace ibccsweep {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class TrialScorerTest : public testing::Test {
 protected:
  /// A trial that has run one workload for each of `rates`, and then stopped.
  static Trial trial_with(Slot slot, const std::vector<double>& rates) {
    Trial trial{.slot = std::move(slot)};
    for (std::size_t i = 0; i < rates.size(); ++i) {
      const std::string name = i == 0 ? "a" : "b";
      trial.steps.push_back({.name = name});
      trial.metrics.set(name + "_rate", rates[i]);
    }
    return trial;
  }

  static Trial scored(const std::vector<double>& rates) {
    const Campaign campaign = campaign_from(R"(
workloads:
  - {name: a, command: [x], metrics: {rate: '(\d+)'}}
  - {name: b, command: [x], metrics: {rate: '(\d+)'}}
objective: {maximize: a_rate / baseline_a_rate, subject_to: [b_rate >= baseline_b_rate]}
expect: [b_rate > 5]
search: {drop_early: true}
)");
    TrialScorer scorer(campaign, "unused");
    scorer.observe(trial_with({.baseline = Baseline::cc_off}, {10, 10}));
    Trial trial = trial_with({.point = 0}, rates);
    scorer.score(trial);
    return trial;
  }
};

TEST_F(TrialScorerTest, ScoresAgainstTheBaseline) {
  const Trial trial = scored({25, 10});
  EXPECT_EQ(trial.score, 2.5);
  EXPECT_THAT(trial.violations, IsEmpty());
  EXPECT_TRUE(trial.passed());
}

TEST_F(TrialScorerTest, NamesABrokenConstraintAndAMissedExpectation) {
  const Trial trial = scored({25, 4});
  EXPECT_THAT(trial.violations, ElementsAre("b_rate >= baseline_b_rate"));
  EXPECT_FALSE(trial.passed());
}

TEST_F(TrialScorerTest, NeverCallsADroppedTrialFeasibleNorBlamesItForWhatDidNotRun) {
  const Trial trial = scored({25});
  EXPECT_THAT(trial.violations, ElementsAre(testing::HasSubstr("later workloads are not run")));
  EXPECT_TRUE(trial.expectations.empty());
}

}  // namespace
}  // namespace ibccsweep
