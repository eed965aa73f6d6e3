// What `best`, `compare` and `status` print to sum up a run.

#include <algorithm>

#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/metrics.hpp"

namespace ibccsweep {
namespace {

std::string shown(const Summary& summary) {
  const auto interval = summary.interval();
  if (!interval) return in_words(summary.mean) + ", in one trial";
  return fmt::format("{}, the mean of {} trials; median {}, {}", in_words(summary.mean),
                     summary.count, in_words(summary.median), in_words(*interval));
}

/// The ranking's last column has `key` in JSON, and `plain` on the terminal.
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

/// Returns a text such as `points 4, 5 (the winner's lead could be luck)`
std::string ties_text(const std::vector<const Standing*>& ties) {
  Strings numbers;
  for (const Standing* tie : ties) numbers.push_back(std::to_string(tie->slot.point.value_or(0)));
  return fmt::format("{} {} (the winner's lead could be luck)",
                     ties.size() == 1 ? "point" : "points", join_some(numbers, 12));
}

}  // namespace

std::string details_of(const Best& view) {
  const Conclusion& conclusion = view.conclusion;
  Pairs facts;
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

  Pairs shares;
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

std::string to_text(const Comparison& comparison) {
  const auto& [metric, sources, verified, table, significant, correlation, warnings, regressions] =
      comparison;
  const bool tested =
      std::ranges::any_of(table.rows, [](const auto& row) { return row.back().has_value(); });
  std::string significance =
      fmt::format("{} by more than luck would explain", counted(significant, "differs", "differ"));
  if (!tested) {
    significance = sources[0] == sources[1]
                       ? "both runs need repeats to tell a real difference from luck"
                       : fmt::format("{} and {} numbers are not tested against each other",
                                     kNumberSources[sources[0]], kNumberSources[sources[1]]);
  }
  return fmt::format(
      "{}\n{} of a ({}) and b ({}) at {}; {}.\nAgreement on the order of the points (1 same, -1 "
      "reversed): {}\n",
      to_text(table), metric, kNumberSources[sources[0]], kNumberSources[sources[1]],
      counted(table.rows.size(), "shared point"), significance,
      correlation ? fmt::format("{:.3f}", *correlation)
                  : "unknown, because that needs three points that differ");
}

std::string to_text(const RunStatus& view, std::size_t width) {
  std::string state(kRunStates[view.state]);
  if (view.left) state += ", about " + format_duration(*view.left) + " left";
  if (!view.writer.empty()) state += " (" + view.writer + ')';
  if (view.state == RunState::stopped || view.state == RunState::killed) {
    state += "; run it again to go on";
  }
  Pairs pairs{{"state", state}, {"trials", view.tally}};
  if (!view.last.empty()) pairs.emplace_back("last", view.last);
  if (!view.leader.empty()) pairs.emplace_back("leader", view.leader);
  const std::string whole =
      fmt::format("{}{}{}{}\n{}", printable(view.name), view.simulated ? " (simulated)" : "",
                  view.lacks_verification ? " (not verified)" : "",
                  view.stand_in ? " (stand-in for NVIDIA's OpenSM)" : "", to_text(pairs));
  std::string text;
  for (const auto line : words(whole, "\n")) text += shortened(std::string(line), width) + '\n';
  return text;
}

}  // namespace ibccsweep
