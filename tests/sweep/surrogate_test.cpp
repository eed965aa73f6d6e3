#include "sweep/search/surrogate.hpp"

#include <cmath>

#include "tests/helpers.hpp"
#include "tests/property.hpp"

namespace ibccsweep {
namespace {

Features any_place() { return {pick(0, 1000) / 1000.0, pick(0, 1000) / 1000.0}; }

struct Samples {
  std::vector<Features> places;
  std::vector<double> values;

  Samples(unsigned count, const std::function<double(const Features&)>& truth) {
    while (places.size() < count) values.push_back(truth(places.emplace_back(any_place())));
  }

  [[nodiscard]] Surrogate fitted(int tuning_steps) const {
    Surrogate surrogate(2);
    if (tuning_steps > 0) surrogate.tune(places, values, tuning_steps);
    surrogate.fit(places, values);
    return surrogate;
  }
};

TEST(Surrogate, PredictsASmoothFunctionWhereItHasNotLooked) {
  for_all(8, [] {
    const double phase = pick(0, 6);
    const auto truth = [&](const Features& at) {
      return std::sin(phase + (4 * at[0])) + (at[1] * at[1]);
    };
    const Samples unseen(30, truth);
    const auto beliefs = Samples(50, truth).fitted(30).predict(unseen.places);
    double error = 0;
    for (std::size_t i = 0; i < beliefs.size(); ++i) {
      error += std::abs(beliefs[i].mean - unseen.values[i]);
    }
    RC_ASSERT(error / 30 < 0.08);
  });
}

TEST(Surrogate, IsSurerWhereItHasLookedThanFarAway) {
  for_all(40, [] {
    const Samples samples(pick(2, 20), [](const Features&) { return pick(0, 100) / 50.0; });
    const auto beliefs =
        samples.fitted(0).predict(std::vector<Features>{samples.places[0], {9, 9}});
    RC_ASSERT(beliefs[0].deviation >= 0);
    RC_ASSERT(beliefs[0].deviation < beliefs[1].deviation / 2);
  });
}

TEST(Surrogate, DoesNotDependOnTheOrderOfItsSamples) {
  for_all(40, [] {
    Samples samples(pick(1, 20), [](const Features&) { return pick(0, 100) / 50.0; });
    const std::vector<Features> asked{any_place()};
    const Surrogate::Belief before = samples.fitted(0).predict(asked).at(0);
    std::ranges::reverse(samples.places);
    std::ranges::reverse(samples.values);
    const Surrogate::Belief after = samples.fitted(0).predict(asked).at(0);
    // Predictions are made in single precision.
    RC_ASSERT(std::abs(before.mean - after.mean) < 1e-4);
    RC_ASSERT(std::abs(before.deviation - after.deviation) < 1e-4);
  });
}

TEST(Surrogate, TakesTwoValuesAtOnePlaceAsNoise) {
  const std::vector<Features> places{{0.5, 0.5}, {0.5, 0.5}};
  const std::vector<double> values{-1, 1};
  Surrogate surrogate(2);
  surrogate.tune(places, values, 20);
  surrogate.fit(places, values);
  EXPECT_NEAR(surrogate.predict(places).at(0).mean, 0, 1e-6);
}

}  // namespace
}  // namespace ibccsweep
