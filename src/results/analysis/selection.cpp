#include "results/analysis/selection.hpp"

#include <algorithm>
#include <set>

#include "results/analysis/metrics.hpp"
#include "results/analysis/standings.hpp"
#include "results/index/trial_fields.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

Expression compile(std::string_view flag, const std::string& source, const Results& results) {
  Scope scope{exported_columns(results)};
  scope.names.insert(scope.names.end(), {"feasible", "role"});
  for (const auto& [name, value] : results.latest().fixed) scope.names.push_back(name);
  for (const auto& [alias, metric] : results.latest().aliases) scope.names.push_back(alias);
  try {
    return {source, scope};
  } catch (const InputError& error) {
    throw InputError("{}: {}", flag, error.what());
  }
}

Lookup lookup_in(const Trial& trial, const Results& results) {
  return [&](const std::string& name) {
    return trial.find(find_in(results.latest().aliases, name).value_or(name),
                      results.latest().fixed);
  };
}

/// Trials with no value come last, in both ascending and descending order.
void sort_trials(std::vector<const Trial*>& trials, const std::string& order,
                 const Results& results) {
  static const Pattern with_direction(R"((?is)^(.*\S)\s+(asc|desc)\s*$)");
  const auto parts = with_direction.search(order);
  const bool descending = parts && lower(parts->at(2)) == "desc";
  const Expression key = compile("--sort", parts ? std::string(parts->at(1)) : order, results);

  std::vector<std::pair<Cell, const Trial*>> keyed;
  for (const Trial* trial : trials) {
    keyed.emplace_back(key.evaluate(lookup_in(*trial, results)), trial);
  }
  std::ranges::stable_sort(keyed, [&](const auto& left, const auto& right) {
    const Cell& a = descending ? right.first : left.first;
    const Cell& b = descending ? left.first : right.first;
    if (!a || !b) return left.first && !right.first;
    return std::tie(a->number, a->text) < std::tie(b->number, b->text);
  });
  std::ranges::transform(keyed, trials.begin(), [](const auto& item) { return item.second; });
}

bool means_best_first(const std::optional<std::string>& sort) {
  return lower(trim(sort.value_or("score"))) == "score";
}

/// Feasible trials come before others, and those with no score last.
void put_best_first(std::vector<const Trial*>& trials, Direction direction) {
  std::ranges::stable_sort(trials, std::greater(), [&](const Trial* trial) {
    return trial->score ? Merit{trial->violations.empty(), direction * *trial->score} : Merit();
  });
}

}  // namespace

Strings exported_columns(const Results& results) {
  Strings columns = column_names(TrialColumn::Export::before);
  for (const Strings& more : {results.latest().space.names(), results.metric_names(),
                              column_names(TrialColumn::Export::after)}) {
    columns.insert(columns.end(), more.begin(), more.end());
  }
  if (results.latest().definition.contains("objective.subject_to")) {
    columns.emplace_back("feasible");
  }
  if (std::ranges::any_of(results.trials,
                          [](const Trial& trial) { return trial.slot.role != Role::regular; })) {
    columns.emplace_back("role");
  }
  return columns;
}

Table tabulate(Strings columns, const std::vector<const Trial*>& trials) {
  Table table{std::move(columns)};
  for (const Trial* trial : trials) {
    auto& row = table.rows.emplace_back();
    for (const std::string& column : table.columns) row.push_back(trial->find(column, {}));
  }
  return table;
}

std::vector<const Trial*> select_trials(const Results& results, const Selection& selection) {
  std::vector<const Trial*> trials;
  for (const Trial& trial : results.trials) trials.push_back(&trial);
  if (selection.where) {
    const Expression where = compile("--where", *selection.where, results);
    std::erase_if(trials,
                  [&](const Trial* trial) { return !where.holds(lookup_in(*trial, results)); });
  }
  return arranged(std::move(trials), results, selection);
}

std::vector<const Trial*> arranged(std::vector<const Trial*> trials, const Results& results,
                                   const Selection& selection) {
  if (!means_best_first(selection.sort)) {
    sort_trials(trials, selection.sort.value_or(""), results);
  } else if (selection.sort || selection.top) {
    put_best_first(trials, results.latest().direction);
  }
  if (selection.top && trials.size() > *selection.top) trials.resize(*selection.top);
  return trials;
}

Table trial_rows(const Results& results, const Selection& selection) {
  return tabulate(exported_columns(results), select_trials(results, selection));
}

std::string headline(const Results& results, const Trial& trial) {
  Values shown;
  for (const auto& [name, value] : trial.metrics) {
    if (!trial.counters.contains(name)) shown.emplace(name, Value::of(value));
  }
  for (const auto& [alias, metric] : results.latest().aliases) {
    auto entry = shown.extract(metric);
    if (entry && !is_detail(metric, {&trial})) shown.emplace(alias, entry.mapped());
  }
  std::string text;
  for (const auto& [name, value] : shown) text += fmt::format(" {}={}", name, display(value));
  return trial.score ? fmt::format("{} score={}", text, display(Value::of(*trial.score))) : text;
}

std::optional<std::string> unsettled_among(std::span<const Trial* const> trials) {
  std::set<std::uint64_t> points;
  Strings names;
  for (const Trial* trial : trials) {
    if (!trial->is_unsettled()) continue;
    if (trial->slot.point) points.insert(*trial->slot.point);
    if (!trial->slot.baseline) continue;
    const std::string name = fmt::format("the baseline {}", kBaselines[*trial->slot.baseline]);
    if (!contains(names, name)) names.push_back(name);
  }
  for (const std::uint64_t point : points) names.push_back(fmt::format("point {}", point));
  if (names.empty()) return std::nullopt;
  return fmt::format(
      "the flows had not settled under {}, so those figures, and any comparison with them, "
      "may be far from those of a longer run; lengthen `simulate`",
      join_some(names, 5));
}

std::string tally(const Results& results) {
  std::map<Status, std::uint64_t> counts;
  std::uint64_t done = 0;
  std::uint64_t unmet = 0;
  std::uint64_t unsettled = 0;
  for (const Trial* trial : results.current_trials()) {
    ++counts[trial->status];
    if (trial->ran()) ++done;
    if (trial->status == Status::ok && !trial->passed()) ++unmet;
    if (trial->is_unsettled()) ++unsettled;
  }
  Strings parts;
  for (const auto& [status, count] : counts) {
    parts.push_back(fmt::format("{} {}", grouped(count), kStatuses[status]));
  }
  return fmt::format(
      "{} of {} done{}{}{}{}", grouped(done), counted(results.latest().planned_trials, "trial"),
      parts.empty() ? "" : ": ", join(parts, ", "),
      unmet == 0 ? "" : fmt::format("; {} missed an expectation", grouped(unmet)),
      unsettled == 0
          ? ""
          : fmt::format("; {} had not settled in the simulated time", grouped(unsettled)));
}

}  // namespace ibccsweep
