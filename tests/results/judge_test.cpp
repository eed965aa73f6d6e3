#include "results/analysis/judge.hpp"

#include <random>

#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

Ruling ruling_on(std::vector<double> before, std::vector<double> after,
                 Direction direction = Direction::maximize) {
  return judge({Summary(std::move(before)), Summary(std::move(after)), direction},
               {.tolerance = 0.03})
      .ruling;
}

TEST(Judge, TellsRealFromToleratedFromNoisy) {
  const std::vector<double> steady{99.9, 100, 100.1};
  EXPECT_EQ(ruling_on(steady, {109.9, 110, 110.1}), Ruling::real_gain);
  EXPECT_EQ(ruling_on(steady, {109.9, 110, 110.1}, Direction::minimize), Ruling::real_loss);
  EXPECT_EQ(ruling_on(steady, {97.9, 98, 98.1}), Ruling::within_tolerance);
  EXPECT_EQ(ruling_on(steady, {80, 100, 120}), Ruling::too_noisy);
  EXPECT_EQ(ruling_on(steady, {70, 90, 110}), Ruling::too_noisy);
  EXPECT_EQ(ruling_on({100}, {50}), Ruling::too_noisy);
}

TEST(Judge, TakesSingleTrialsOfTheModelAsTheyAre) {
  const auto ruling = [](double after) {
    return judge({Summary({100}), Summary({after})}, {.tolerance = 0.03, .is_exact = true}).ruling;
  };
  EXPECT_EQ(ruling(97), Ruling::within_tolerance);
  EXPECT_EQ(ruling(96.9), Ruling::real_loss);
  EXPECT_EQ(ruling(103.1), Ruling::real_gain);
}

TEST(Judge, RulesTheSameInAnyUnitAndEitherDirection) {
  for_all(200, [] {
    std::array<std::vector<double>, 4> samples;
    for (std::size_t side = 0; side < 2; ++side) {
      for (unsigned left = pick(2, 6); left > 0; --left) {
        samples.at(side).push_back(pick(900, 1100));
        samples.at(side + 2).push_back(-1024 * samples.at(side).back());
      }
    }
    RC_ASSERT(ruling_on(samples[0], samples[1]) ==
              ruling_on(samples[2], samples[3], Direction::minimize));
  });
}

TEST(Judge, SeldomCallsAnyOfManyUnchangedFiguresReal) {
  std::mt19937_64 random(5);  // NOLINT(*-msc32-c,*-msc51-cpp): the test must be repeatable
  std::normal_distribution<double> noise(100, 3);
  const auto sample = [&] {
    return Summary({noise(random), noise(random), noise(random), noise(random)});
  };
  int alarms = 0;
  for (int round = 0; round < 400; ++round) {
    std::vector<BeforeAndAfter> figures;
    while (figures.size() < 20) figures.push_back({sample(), sample()});
    alarms += static_cast<int>(
        std::ranges::any_of(judge(figures, {.tolerance = 0}), [](const Judgement& each) {
          return each.ruling == Ruling::real_gain || each.ruling == Ruling::real_loss;
        }));
  }
  EXPECT_LE(alarms, 20);
}

}  // namespace
}  // namespace ibccsweep
