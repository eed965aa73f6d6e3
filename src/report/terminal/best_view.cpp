#include "report/terminal/best_view.hpp"

#include "report/table.hpp"
#include "results/analysis/metrics.hpp"

namespace ibccsweep {
namespace {

std::string shown(double number) { return fmt::format("{:.4g}", number); }

std::string shown(const Interval& interval) {
  return fmt::format("95% interval {} to {}", shown(interval.low), shown(interval.high));
}

std::string shown(const Summary& summary) {
  const auto interval = summary.interval();
  if (!interval) return shown(summary.mean) + ", in one trial";
  return fmt::format("{}, the mean of {} trials; median {}, {}", shown(summary.mean), summary.count,
                     shown(summary.median), shown(*interval));
}

std::string baseline_name(const Standing& baseline) {
  return baseline.slot.baseline == Baseline::cc_off ? "CC off" : "the current settings";
}

}  // namespace

std::string verdict_of(const Best& view) {
  const Conclusion& conclusion = view.conclusion;
  const std::string point = "Point " + std::to_string(conclusion.winner->slot.point.value_or(0));
  if (!conclusion.gain || !conclusion.baseline_score) {
    return point + " has the best score. There is no baseline with a score to compare it with.";
  }
  const std::string baseline = baseline_name(*conclusion.baseline);
  const double base = std::abs(conclusion.baseline_score->mean);
  std::string gain = shown(*conclusion.gain);
  if (base > 0) gain += fmt::format(" ({:+.1f}%)", 100 * *conclusion.gain / base);
  if (conclusion.gain_interval) gain += ", " + shown(*conclusion.gain_interval);

  if (conclusion.outcome == Outcome::better) {
    return fmt::format("{} beats {} by {}.", point, baseline, gain);
  }
  if (conclusion.outcome == Outcome::no_better) {
    return fmt::format(
        "The best point is no better than {}, as far as these trials can tell: the difference is "
        "{}.",
        baseline, gain);
  }
  return fmt::format(
      "{} is ahead of {} by {}, but that is not confirmed: single trials cannot tell it from "
      "luck.{}",
      point, baseline, gain,
      view.results.latest().is_imported()
          ? ""
          : " Add `search: {confirm: 3}` to the campaign, and run it again with --extend.");
}

std::string to_text(const Best& view) {
  const Conclusion& conclusion = view.conclusion;
  std::vector<std::pair<std::string, std::string>> facts;
  for (const std::string& axis : view.results.latest().space.names()) {
    facts.emplace_back(axis, display(find_in(conclusion.winner->slot.axes, axis)));
  }
  if (conclusion.score) facts.emplace_back("score", shown(*conclusion.score));
  if (conclusion.baseline_score) {
    facts.emplace_back(baseline_name(*conclusion.baseline), shown(*conclusion.baseline_score));
  }
  const Trial& trial = *conclusion.winner->trials.back();
  facts.emplace_back("chosen from",
                     counted(conclusion.rivals, conclusion.confirmed ? "leader" : "point") +
                         (conclusion.confirmed ? ", on fresh trials" : ""));
  facts.emplace_back("numbers",
                     fmt::format("{}, on the {} fabric", kNumberSources[source_of(view.results)],
                                 kFabricKinds[trial.fabric]));
  Strings ties;
  for (const Standing* tie : conclusion.ties) {
    ties.push_back(std::to_string(tie->slot.point.value_or(0)));
  }
  if (!ties.empty()) facts.emplace_back("cannot be told from", join_some(ties, 12));

  std::vector<std::pair<std::string, std::string>> shares;
  for (const auto& [axis, share] : view.axes) {
    shares.emplace_back(axis, fmt::format("{:3.0f}%", 100 * share));
  }
  return fmt::format("{}\n\n{}\n{}{}", verdict_of(view), to_text(facts), to_text(view.ranking),
                     shares.empty() ? ""
                                    : "\nWhat each axis alone explains of the variance in score\n" +
                                          to_text(shares));
}

}  // namespace ibccsweep
