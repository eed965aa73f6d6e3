// The order of points, and the choice of the winner.

#include "results/analysis/verdict.hpp"
#include "tests/property.hpp"
#include "tests/sweep/pretended_run.hpp"

namespace ibccsweep {
namespace {

Trial scored(double score, bool feasible = true) {
  return {.score = score, .violations = feasible ? Strings() : Strings{"x > 1"}};
}

Merit merit_of(const std::vector<Trial>& trials, Direction direction = Direction::maximize) {
  std::vector<const Trial*> pointers;
  for (const Trial& trial : trials) pointers.push_back(&trial);
  return Merit::of(pointers, direction);
}

TEST(Merit, IsTheMeanTurnedSoThatMoreIsBetter) {
  EXPECT_EQ(merit_of({scored(1), scored(2), scored(6)}).value, 3);
  EXPECT_EQ(merit_of({scored(1), scored(2), scored(6)}, Direction::minimize).value, -3);
  EXPECT_FALSE(merit_of({}).counts());
}

TEST(Merit, IsFeasibleByAMajorityInWhichFailuresHaveNoVote) {
  const Trial failed{.status = Status::failed};
  EXPECT_TRUE(merit_of({scored(1), scored(1), scored(1, false)}).counts());
  EXPECT_FALSE(merit_of({scored(1), scored(1, false)}).counts());
  EXPECT_TRUE(merit_of({scored(1), failed, failed}).counts());
  EXPECT_FALSE(merit_of({failed}).counts());
  EXPECT_GT(merit_of({scored(-5)}), merit_of({scored(5, false)}));
}

TEST(Ranking, PutsTheBestFirstAndKeepsTheOrderOfEquals) {
  EXPECT_THAT(rank<char>({{{true, 1}, 'a'},
                          {{true, 3}, 'b'},
                          {{false, 9}, 'c'},
                          {{true, 1}, 'd'},
                          {{true, {}}, 'e'}}),
              ElementsAre('b', 'a', 'd'));
}

/// A grid whose points have whole scores, so that some tie, and of which some fail or are not
/// feasible.
Results any_grid(bool minimizes) {
  Results results;
  PretendedRun{[](Trial& trial) {
    const unsigned kind = trial.slot.point == 0U ? 9 : pick(0, 9);
    if (kind == 0) trial.status = Status::failed;
    if (kind > 0) trial.score = pick(0, 20);
    if (kind == 1) trial.violations = {"x > 1"};
    return true;
  }}(
      campaign_from(fmt::format(
          "sweep: {{threshold: {{from: 1, to: {}}}}}\nrepeats: {}\nobjective: {{{}: trial}}",
          pick(1, 15), pick(1, 4), minimizes ? "minimize" : "maximize")),
      results);
  return results;
}

TEST(Winner, IsAFeasiblePointThatNoOtherBeats) {
  for_all(150, [] {
    const bool minimizes = pick(0, 1) == 1;
    const Results results = any_grid(minimizes);
    const Standings standings(results);
    const Conclusion conclusion(standings);
    RC_ASSERT(conclusion.winner == standings.ranked().front());
    RC_ASSERT(conclusion.winner->feasible());
    const double won = conclusion.score.value().mean;
    for (const auto& [point, standing] : standings.points) {
      if (!standing.feasible()) continue;
      const double mean = standing.summary().value().mean;
      RC_ASSERT((minimizes ? mean >= won : mean <= won));
    }
    RC_ASSERT(conclusion.outcome != Outcome::better ||
              conclusion.judgement.value_or(Judgement()).gain > 0);
  });
}

TEST(Winner, IsTheSameForMaximizingAScoreAndMinimizingItsNegative) {
  for_all(100, [] {
    const Results results = any_grid(false);
    Results mirrored = results;
    mirrored.runs.back().direction = Direction::minimize;
    for (Trial& trial : mirrored.trials) {
      if (trial.score) trial.score = -*trial.score;
    }
    const Standings standings(results);
    const Standings mirrored_standings(mirrored);
    const Conclusion first(standings);
    const Conclusion second(mirrored_standings);
    RC_ASSERT(first.winner->slot.key() == second.winner->slot.key());
    RC_ASSERT(first.judgement.value_or(Judgement()).gain ==
              second.judgement.value_or(Judgement()).gain);
    RC_ASSERT(first.outcome == second.outcome);
    RC_ASSERT(first.ties.size() == second.ties.size());
  });
}

TEST(Winner, IsNotALeaderThatFailsWhenItIsRunAgain) {
  Results results;
  PretendedRun{[](Trial& trial) {
    if (trial.slot.point == 9U && trial.slot.role == Role::confirmation) {
      trial.status = Status::timeout;
    } else {
      trial.score = trial.slot.point.value_or(0);
    }
    return true;
  }}(campaign_from("sweep: {threshold: {from: 1, to: 10}}\nobjective: {maximize: trial}\nsearch: "
                   "{confirm: 3}"),
     results);
  const Standings standings(results);
  const Conclusion conclusion(standings);
  EXPECT_EQ(conclusion.winner->slot.point, 8);
  EXPECT_THAT(conclusion.refuted, ElementsAre(&standings.points.at(9)));
}

}  // namespace
}  // namespace ibccsweep
