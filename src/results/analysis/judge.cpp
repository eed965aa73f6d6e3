#include "results/analysis/judge.hpp"

#include <cmath>

namespace ibccsweep {
namespace {

/// The usual chance of a false alarm that is accepted. Intervals are at 95% to match.
constexpr double kFalseAlarms = 0.05;

/// A figure that is measured within the tolerance passes once a loss of this many tolerances is
/// ruled out. With 2, a harmless change at 3% noise passes a tolerance of 3% in all of `tune`'s
/// scenarios after about 10 rounds. An interval half as wide would take four times as many.
constexpr double kRuledOut = 2;

/// Lets a loss pass that equals the tolerance but for the rounding of doubles.
constexpr double kRounding = 1e-12;

Summary with_better_higher(Summary summary, Direction direction) {
  summary.mean = direction * summary.mean;
  return summary;
}

void give_ruling(Judgement& judgement, double tolerated, const Standard& standard) {
  judgement.is_beyond_chance =
      judgement.p_value
          ? *judgement.p_value * static_cast<double>(standard.rivals * standard.looks) <
                kFalseAlarms
          : standard.is_exact;
  const bool is_bounded =
      judgement.interval ? judgement.interval->low >= -kRuledOut * tolerated : standard.is_exact;
  judgement.loses_more_than_tolerated = judgement.gain < -tolerated;
  judgement.is_harmless = is_bounded && !judgement.loses_more_than_tolerated;
  if (std::abs(judgement.gain) <= tolerated) {
    if (is_bounded) judgement.ruling = Ruling::within_tolerance;
  } else if (judgement.is_beyond_chance) {
    judgement.ruling = judgement.gain > 0 ? Ruling::real_gain : Ruling::real_loss;
  }
}

}  // namespace

std::vector<Judgement> judge(std::span<const BeforeAndAfter> figures, const Standard& standard) {
  std::vector<Judgement> judgements;
  std::vector<double> p_values;
  for (const auto& [before, after, direction] : figures) {
    Judgement& judgement = judgements.emplace_back();
    judgement.gain = direction * (after.mean - before.mean);
    if (const auto contrast = Contrast::between(with_better_higher(after, direction),
                                                with_better_higher(before, direction))) {
      judgement.interval = contrast->interval(standard.rivals);
      p_values.push_back(contrast->p_value());
    }
  }
  p_values = adjusted(p_values);
  auto p_value = p_values.begin();
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (judgements[i].interval) judgements[i].p_value = *p_value++;
    give_ruling(judgements[i], (standard.tolerance + kRounding) * std::abs(figures[i].before.mean),
                standard);
  }
  return judgements;
}

}  // namespace ibccsweep
