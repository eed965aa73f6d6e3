#include "report/best_view.hpp"

#include <cmath>

#include "report/metrics.hpp"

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

std::string verdict_of(const Conclusion& conclusion, const Run& run) {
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
      run.is_imported()
          ? ""
          : " Add `search: {confirm: 3}` to the campaign, and run it again with --extend.");
}

std::vector<Cell> row_for(const Standing& standing, const Strings& axes) {
  std::vector<Cell> row{standing.trials.front()->find("point", {})};
  for (const std::string& axis : axes) row.push_back(find_in(standing.slot.axes, axis));
  return row;
}

Table table_with(const Strings& axes, const Strings& more) {
  Table table{{"point"}};
  for (const Strings* names : {&axes, &more}) {
    table.columns.insert(table.columns.end(), names->begin(), names->end());
  }
  return table;
}

std::string standing_of(const Standing* standing, const Conclusion& conclusion) {
  if (standing == conclusion.winner) return "winner";
  if (contains(conclusion.refuted, standing)) return "refuted";
  if (contains(conclusion.ties, standing)) return "tie";
  return conclusion.behind.contains(standing) ? "behind" : "untested";
}

Table ranking_of(const BestView& view, std::size_t most_rows) {
  const Conclusion& conclusion = view.conclusion;
  const Strings axes = view.results.latest().space.names();
  Table table = table_with(axes, {"trials", "mean", "median", "low", "high", "standing"});
  auto order = view.standings.ranked();
  std::erase(order, conclusion.winner);
  order.insert(order.begin(), conclusion.winner);
  order.resize(std::min(order.size(), most_rows));
  for (const Standing* standing : order) {
    const bool won = standing == conclusion.winner;
    const auto summary = won ? conclusion.score : standing->summary();
    if (!summary) continue;
    const auto interval = summary->interval();
    auto& row = table.rows.emplace_back(row_for(*standing, axes));
    row.insert(row.end(),
               {Value::of(static_cast<double>(summary->count)), Value::of(summary->mean),
                Value::of(summary->median), interval ? Cell(Value::of(interval->low)) : Cell(),
                interval ? Cell(Value::of(interval->high)) : Cell()});
    row.emplace_back(Value::word(standing_of(standing, conclusion)));
  }
  return table;
}

}  // namespace

BestView::BestView(const Results& all, std::size_t most_rows)
    : results(all),
      standings(all),
      conclusion(standings),
      verdict(verdict_of(conclusion, all.latest())),
      ranking(ranking_of(*this, most_rows)),
      axes(axis_shares(standings, all.latest().space)),
      warnings(all.is_simulated() ? Strings() : standings.drift()) {
  for (const Trial* trial : conclusion.winner->trials) {
    Strings remarks = trial->output_warnings;
    if (!trial->passed()) remarks.push_back(trial->complaint());
    for (const std::string& remark : remarks) {
      if (const std::string text = "in a trial of the winner: " + remark;
          !contains(warnings, text)) {
        warnings.push_back(text);
      }
    }
  }
  for (const Standing* leader : conclusion.refuted) {
    warnings.push_back(
        fmt::format("point {} led, but failed or broke a constraint when it was run again",
                    leader->slot.point.value_or(0)));
  }
  if (const std::size_t done = all.last_attempts().size(); done < all.latest().planned_trials) {
    warnings.push_back(
        fmt::format("only {} of {} trials are done", done, all.latest().planned_trials));
  }
}

std::string to_text(const BestView& view) {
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
  facts.emplace_back("numbers", fmt::format("{}, on the {} fabric", source_of(view.results),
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
  return fmt::format("{}\n\n{}\n{}{}", view.verdict, to_text(facts), to_text(view.ranking),
                     shares.empty() ? ""
                                    : "\nWhat each axis alone explains of the variance in score\n" +
                                          to_text(shares));
}

Table pareto_table(const Results& results, std::string_view aims) {
  std::vector<Aim> parsed;
  Strings names;
  for (const auto part : split(aims, ',')) {
    const auto fields = words(part);
    const std::string way = fields.size() == 2 ? lower(fields[1]) : "";
    if (fields.empty() || (fields.size() > 1 && way != "asc" && way != "desc")) {
      throw InputError(
          "--pareto takes metrics, as in victim_gbps,senders_gbps, each with an optional asc or "
          "desc");
    }
    const std::string& metric = names.emplace_back(metric_called(results, fields[0]));
    const double stated = way == "asc" ? -1 : 1;
    parsed.push_back({metric, way.empty() ? sign_of(results.latest(), metric) : stated});
  }
  if (parsed.size() < 2) throw InputError("--pareto needs two metrics to trade off");

  const Strings axes = results.latest().space.names();
  Table table = table_with(axes, names);
  const Standings standings(results);
  for (const Standing* standing : pareto_front(standings, parsed)) {
    auto& row = table.rows.emplace_back(row_for(*standing, axes));
    for (const std::string& name : names) {
      row.emplace_back(Value::of(standing->summary(name).value_or(Summary({0})).mean));
    }
  }
  return table;
}

}  // namespace ibccsweep
