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

TEST_F(TrialScorerTest, DropsAPointThatTenOthersEqualOnlyInAnAdaptiveSearch) {
  const auto is_dropped = [](const std::string& method, unsigned equals, const std::string& rate) {
    const Campaign campaign = campaign_from(R"(
sweep: {marking_rate: {from: 1, to: 50}}
workloads: [{name: a, command: [x], metrics: {rate: '(\d+)'}}, {name: b, command: [x]}]
objective: {maximize: a_rate}
search: {drop_early: true, budget: 40, method: )" +
                                            method + "}");
    const Scratch results;
    TrialScorer scorer(campaign, results.path());
    for (unsigned point = 1; point <= equals; ++point) {
      scorer.observe({.slot = {.point = point}, .score = 1000});
    }
    const Trial trial{.number = 1, .slot = {.point = 0}, .steps = {{.name = "a"}}};
    create_directories(results.path() / trial.directory());
    results.write(trial.directory() / "a.err", "");
    results.write(trial.directory() / "a.out", rate);
    Readings so_far;
    return scorer.is_hopeless(trial, so_far);
  };
  EXPECT_TRUE(is_dropped("adaptive", 10, "1004"));
  EXPECT_FALSE(is_dropped("adaptive", 10, "1006"));
  EXPECT_FALSE(is_dropped("adaptive", 9, "900"));
  EXPECT_FALSE(is_dropped("random", 10, "900"));
  EXPECT_TRUE(is_dropped("random", 1, "799"));
}

}  // namespace
}  // namespace ibccsweep
