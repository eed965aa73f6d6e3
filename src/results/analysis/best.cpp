#include "results/analysis/best.hpp"

#include "campaign/goals.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/selection.hpp"

namespace ibccsweep {
namespace {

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
  return contains(conclusion.behind, standing) ? "behind" : "untested";
}

Table ranking_of(const Best& view, std::size_t most_rows) {
  const Conclusion& conclusion = view.conclusion;
  const Strings axes = view.results.latest().space.names();
  Table table = table_with(axes, {"trials", "mean", "median", "low", "high", "standing"});
  auto order = conclusion.ranked;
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

/// Returns the one workload that the objective and its constraints look at, if there is only one.
std::optional<std::string> only_scenario(const Run& run) {
  const std::string expressions =
      lower(objective_of(run) + ' ' + find_in(run.definition, "objective.subject_to").value_or(""));
  std::set<std::string> seen;
  for (std::string_view name : words(expressions, " \t\n+-*/%(),<>=!'[]")) {
    if (name.starts_with(kBaselinePrefix)) name.remove_prefix(kBaselinePrefix.size());
    const std::string metric = find_in(run.aliases, std::string(name)).value_or(std::string(name));
    const Occupation* owner = nullptr;
    for (const Occupation& each : run.occupations) {
      if (metric.starts_with(each.workload + '_') &&
          (owner == nullptr || each.workload.size() > owner->workload.size())) {
        owner = &each;
      }
    }
    if (owner != nullptr) {
      seen.insert(owner->alongside.empty() ? owner->workload : owner->alongside);
    }
  }
  return seen.size() == 1 ? std::optional(*seen.begin()) : std::nullopt;
}

}  // namespace

Best::Best(const Results& all, std::size_t most_rows)
    : results(all),
      standings(all),
      conclusion(standings),
      ranking(ranking_of(*this, most_rows)),
      axes(axis_shares(standings)),
      warnings(all.is_simulated() ? Strings() : standings.drift()) {
  for (const Trial* trial : conclusion.winner->trials) {
    Strings remarks = trial->warnings();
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
  // The winner's own trials were remarked on above.
  auto baselines = all.current_trials();
  std::erase_if(baselines, [](const Trial* trial) { return trial->slot.point.has_value(); });
  if (auto unsettled = unsettled_among(baselines)) warnings.push_back(std::move(*unsettled));
  if (standings.slots < all.latest().planned_trials) {
    warnings.push_back(
        fmt::format("only {} of {} trials are done", standings.slots, all.latest().planned_trials));
  }
  const auto scenario = only_scenario(all.latest());
  if (scenario && conclusion.outcome != Outcome::no_better) {
    warnings.push_back(
        fmt::format("the objective looked at one scenario only, {}. Such a winner often slows "
                    "other traffic; `ibccsweep tune` checks for that",
                    *scenario));
  }
}

Table pareto_table(const Results& results, std::string_view aims) {
  std::vector<Metric> parsed;
  Strings names;
  for (const auto part : split(aims, ',')) {
    const auto fields = words(part);
    const std::string way = fields.size() == 2 ? lower(fields[1]) : "";
    if (fields.empty() || (fields.size() > 1 && way != "asc" && way != "desc")) {
      throw InputError(
          "--pareto takes metrics, as in victim_gbps,senders_gbps, each with an optional asc or "
          "desc");
    }
    Metric& metric = parsed.emplace_back(metric_called(results, fields[0]));
    if (!way.empty()) metric.direction = way == "asc" ? Direction::minimize : Direction::maximize;
    names.push_back(metric.name);
  }
  if (parsed.size() < 2) {
    throw InputError("--pareto needs two metrics to trade off, as in victim_gbps,senders_gbps");
  }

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
