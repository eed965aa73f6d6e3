#include "report/wording.hpp"

#include <cmath>

namespace ibccsweep {

std::string in_words(double number) { return fmt::format("{:.4g}", number); }

std::string in_words(const Interval& interval) {
  return fmt::format("95% sure: {} to {}", in_words(interval.low), in_words(interval.high));
}

std::string speed_in_words(double factor) {
  if (factor >= 2) return fmt::format("{:.{}f} times as fast", factor, factor < 10 ? 1 : 0);
  const double percent = 100 * std::abs(factor - 1);
  if (percent < 0.05) return "as fast";
  return fmt::format("{:.{}f}% {}", percent, percent < 10 ? 1 : 0,
                     factor > 1 ? "faster" : "slower");
}

std::string amount_in_words(double value, MetricUnit unit) {
  return fmt::format("{:.{}f} {}", value,
                     static_cast<int>(value < 10) + static_cast<int>(value < 100),
                     kMetricUnits[unit]);
}

std::string baseline_name(const Standing& baseline) {
  return baseline.slot.baseline == Baseline::cc_off ? "CC off" : "the current settings";
}

std::string verdict_of(const Best& view) {
  const Conclusion& conclusion = view.conclusion;
  const std::string point = "Point " + std::to_string(conclusion.winner->slot.point.value_or(0));
  if (!conclusion.judgement || !conclusion.baseline_score) {
    return point + " has the best score. There is no baseline with a score to compare it with.";
  }
  const std::string baseline = baseline_name(*conclusion.baseline);
  const double base = std::abs(conclusion.baseline_score->mean);
  const Judgement& judgement = *conclusion.judgement;
  std::string gain = in_words(judgement.gain);
  if (base > 0) gain += fmt::format(" ({:+.1f}%)", 100 * (judgement.gain / base));
  if (judgement.interval) gain += ", " + in_words(*judgement.interval);

  if (conclusion.outcome == Outcome::better) {
    return fmt::format(
        "{} beats {} by {}.{}", point, baseline, gain,
        judgement.ruling == Ruling::real_gain
            ? ""
            : fmt::format(" That is within the tolerance of {:g}%, and may not be worth a change.",
                          100 * kUsualTolerance));
  }
  if (conclusion.outcome == Outcome::no_better) {
    return fmt::format(
        "The best point is no better than {}, as far as these trials can tell: the difference is "
        "{}.",
        baseline, gain);
  }
  return fmt::format(
      "{} is ahead of {} by {}, but that is not confirmed: with single trials it could be luck.{}",
      point, baseline, gain,
      view.results.latest().is_imported()
          ? ""
          : " Add `search: {confirm: 3}` to the campaign, and run it again with --extend.");
}

}  // namespace ibccsweep
