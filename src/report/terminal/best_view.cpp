#include "report/terminal/best_view.hpp"

#include "report/table.hpp"
#include "results/analysis/metrics.hpp"

namespace ibccsweep {
namespace {

std::string shown(double number) { return fmt::format("{:.4g}", number); }

std::string shown(const Interval& interval) {
  return fmt::format("95% sure: {} to {}", shown(interval.low), shown(interval.high));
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

/// A word of the ranking's last column: as JSON has it, and for people.
struct StandingWords {
  std::string_view key;
  std::string_view plain;
};

constexpr auto kStandingWords = std::to_array<StandingWords>({
    {"tie", "may be as good"},
    {"behind", "worse"},
    {"untested", "too few trials to say"},
    {"refuted", "failed when run again"},
});

std::string ranking_text(Table ranking) {
  for (auto& row : ranking.rows) {
    for (const auto& [key, plain] : kStandingWords) {
      if (row.back() == Value::word(std::string(key))) row.back() = Value::word(std::string(plain));
    }
  }
  const bool has_ranges = std::ranges::any_of(
      ranking.rows, [](const auto& row) { return row[row.size() - 2].has_value(); });
  return to_text(ranking) +
         (has_ranges ? "With endless repeats, the mean would lie from low to high (95% sure).\n"
                     : "");
}

/// `points 4, 5 (the winner's lead could be luck)`
std::string ties_text(const std::vector<const Standing*>& ties) {
  Strings numbers;
  for (const Standing* tie : ties) numbers.push_back(std::to_string(tie->slot.point.value_or(0)));
  return fmt::format("{} {} (the winner's lead could be luck)",
                     ties.size() == 1 ? "point" : "points", join_some(numbers, 12));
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
  if (base > 0) gain += fmt::format(" ({:+.1f}%)", 100 * (*conclusion.gain / base));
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
      "{} is ahead of {} by {}, but that is not confirmed: with single trials it could be "
      "luck.{}",
      point, baseline, gain,
      view.results.latest().is_imported()
          ? ""
          : " Add `search: {confirm: 3}` to the campaign, and run it again with --extend.");
}

std::string details_of(const Best& view) {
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
                         (conclusion.confirmed ? ", by running them again" : ""));
  facts.emplace_back("numbers",
                     fmt::format("{}, on the {} fabric", kNumberSources[source_of(view.results)],
                                 kFabricKinds[trial.fabric]));
  if (!conclusion.ties.empty()) facts.emplace_back("may be as good", ties_text(conclusion.ties));

  std::vector<std::pair<std::string, std::string>> shares;
  for (const auto& [axis, share] : view.axes) {
    shares.emplace_back(axis, fmt::format("{:3.0f}%", 100 * share));
  }
  return fmt::format(
      "{}\n{}{}", to_text(facts), ranking_text(view.ranking),
      shares.empty() ? ""
                     : "\nHow much of the differences in score each setting explains by itself\n" +
                           to_text(shares));
}

std::string to_text(const Best& view) { return verdict_of(view) + "\n\n" + details_of(view); }

}  // namespace ibccsweep
