#include "operate/tune/findings.hpp"

#include <iostream>
#include <random>

#include "operate/tune/constants.hpp"
#include "tests/helpers.hpp"

namespace ibccsweep::tuning {
namespace {

using Assessment = StageFindings::Assessment;
using testing::HasSubstr;

/// A stage with one candidate, a victim, and as many other rates as `tune` measures on a site.
class PretendedStage {
 public:
  static constexpr std::size_t kRates = 16;

  /// The candidate multiplies the victim's rate by `victim`, and one other rate by `other`.
  PretendedStage(double victim, double other, double noise = 0, unsigned seed = 1)
      : factors_(kRates, 1), noise_(noise), random_(seed) {
    factors_[0] = victim;
    factors_[1] = other;
    for (std::size_t i = 0; i < kRates; ++i) {
      const std::string name = fmt::format("s{}", i);
      stage_.scenarios.push_back(
          {.name = name, .measures = {{name, "scenario " + name, "gbps", 100, i == 0}}});
    }
    results_.runs.push_back({.space = Space({{"threshold", {Value::of(9)}, 0, true}})});
  }

  std::unique_ptr<StageFindings> after(unsigned rounds, double tolerance = 0.03) {
    while (results_.trials.size() < 2 * std::size_t{rounds}) {
      const auto repeat = static_cast<unsigned>(1 + (results_.trials.size() / 2));
      add({.baseline = Baseline::current, .repeat = repeat});
      add({.point = 0, .repeat = repeat, .axes = {{"threshold", Value::of(9)}}});
    }
    return std::make_unique<StageFindings>(stage_, results_, tolerance);
  }

  /// Adds rounds as `tune` does.
  std::unique_ptr<StageFindings> measured() {
    std::unique_ptr<StageFindings> found;
    for (const unsigned rounds : kRoundsToJudgeAfter) {
      found = after(rounds);
      if (found->assess(Remedy::tuned({0})) != Assessment::too_noisy) break;
    }
    return found;
  }

  /// The candidate's trial of that round, which must have been run, times out.
  void stall(std::size_t round) {
    Trial& trial = results_.trials.at((2 * round) - 1);
    trial.fail(Status::timeout, "it stalled");
  }

 private:
  void add(const Slot& slot) {
    Trial trial{.number = results_.trials.size() + 1, .run = 1, .slot = slot};
    for (std::size_t i = 0; i < kRates; ++i) {
      const double rate = 10 * (slot.point ? factors_[i] : 1) * (1 + (noise_ * scatter_(random_)));
      trial.metrics.set(fmt::format("s{}_gbps", i), rate);
      if (i == 0) trial.score = rate;
    }
    results_.trials.push_back(std::move(trial));
  }

  ScenarioCampaign stage_{.points = {{{0}}}};
  Results results_;
  std::vector<double> factors_;
  double noise_;
  std::mt19937_64 random_;
  std::normal_distribution<double> scatter_;
};

Assessment assessment_of(const StageFindings& findings) {
  return findings.assess(Remedy::tuned({0}));
}

TEST(StageFindings, PassOnlyAGainThatIsWorthAChangeAndHarmsNothing) {
  EXPECT_EQ(assessment_of(*PretendedStage(3, 0.98).after(3)), Assessment::passes);
  EXPECT_EQ(assessment_of(*PretendedStage(3, 0.96).after(3)), Assessment::fails);
  EXPECT_EQ(assessment_of(*PretendedStage(1.09, 1).after(3)), Assessment::fails);
  EXPECT_EQ(assessment_of(*PretendedStage(3, 1).after(1)), Assessment::too_noisy);
}

TEST(StageFindings, AskNoGreaterGainOfARemedyForAGreaterTolerance) {
  EXPECT_EQ(assessment_of(*PretendedStage(1.3, 1).after(3, 0.5)), Assessment::passes);
}

TEST(StageFindings, AtThreePercentNoisePassTheHarmlessAndRejectALossOfEightPercent) {
  constexpr unsigned kSeeds = 200;
  unsigned passed = 0;
  unsigned rejected = 0;
  std::size_t rounds = 0;
  for (unsigned seed = 1; seed <= kSeeds; ++seed) {
    const auto harmless = PretendedStage(3, 1, 0.03, seed).measured();
    passed += static_cast<unsigned>(assessment_of(*harmless) == Assessment::passes);
    rounds += harmless->results().trials.size() / 2;
    rejected += static_cast<unsigned>(
        assessment_of(*PretendedStage(3, 0.92, 0.03, kSeeds + seed).measured()) ==
        Assessment::fails);
  }
  std::cout << fmt::format(
      "Of {}, {} harmless ones passed in {:.1f} rounds each, and {} harmful ones failed.\n", kSeeds,
      passed, static_cast<double>(rounds) / kSeeds, rejected);
  EXPECT_GE(passed, kSeeds * 9 / 10);
  EXPECT_GE(rejected, kSeeds * 9 / 10);
}

TEST(StageFindings, NeverPassACandidateWhoseTrialsFail) {
  PretendedStage stage(3, 1);
  ASSERT_EQ(assessment_of(*stage.after(3)), Assessment::passes);
  stage.stall(2);
  EXPECT_EQ(assessment_of(*stage.after(3)), Assessment::fails);
  EXPECT_THAT(stage.after(3)->describe_failures().value_or(""),
              HasSubstr("1 trial failed on the site. The first was trial 4"));
}

}  // namespace
}  // namespace ibccsweep::tuning
