#include <algorithm>
#include <deque>
#include <unordered_map>

#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep {
namespace {

using Trials = std::vector<const Trial*>;

/// Groups those of `trials` that are the last attempt at their slot by point or baseline. The
/// groups are in the order in which they first ran.
std::vector<Standing> group_by_point(const Results& results, const Trials& trials) {
  const auto attempts = results.attempts();
  std::vector<Standing> groups;
  std::unordered_map<std::string, std::size_t> places;
  for (const Trial* trial : trials) {
    if (!attempts[trial - results.trials.data()].is_last) continue;
    const Slot& slot = trial->slot;
    const Slot any_repeat{slot.point, slot.baseline, 1, slot.baseline ? slot.axes : Values()};
    const auto [entry, is_new] = places.try_emplace(any_repeat.key(), groups.size());
    if (is_new) groups.push_back({slot});
    groups[entry->second].trials.push_back(trial);
  }
  return groups;
}

/// Returns one trial with the means of the group. It is ok if any trial of the group is.
Trial mean_of(const Standing& group) {
  const auto good = std::ranges::find(group.trials, Status::ok, &Trial::status);
  const Trial& sample = good != group.trials.end() ? **good : *group.trials.back();
  Trial mean = sample;
  for (const auto& [name, value] : sample.metrics) {
    if (const auto summary = group.summary(std::string(name))) {
      mean.metrics.set(name, summary->mean);
    }
  }
  if (const auto summary = group.summary()) mean.score = summary->mean;
  mean.violations.assign(group.feasible() ? 0 : 1, "most");
  mean.expectations.clear();
  const auto bad = std::ranges::find_if_not(group.trials, &Trial::passed);
  mean.reason = bad != group.trials.end() ? (*bad)->complaint() : "";
  return mean;
}

Table table_of(const Results& results, const Trials& trials, const Strings& left_out) {
  const auto any = [&](auto test) { return std::ranges::any_of(trials, test); };
  Strings columns = exported_columns(results);
  std::erase_if(columns, [&](const std::string& name) {
    return name == "baseline" || name == "started" || name == "reason" ||
           contains(left_out, name) ||
           (contains(fabric_metric::kAll, name) && name != fabric_metric::kWait) ||
           (short_name(results.latest(), name) != name && is_detail(name, trials)) ||
           (name == "repeat" && !any([](const Trial* trial) { return trial->slot.repeat > 1; })) ||
           (name == "score" && !any([](const Trial* trial) { return trial->score.has_value(); }));
  });
  Table table = tabulate(columns, trials);
  for (std::string& name : table.columns) name = short_name(results.latest(), name);
  const auto point = std::ranges::find(columns, "point") - columns.begin();
  const bool complaints = any([](const Trial* trial) { return !trial->complaint().empty(); });
  if (complaints) table.columns.emplace_back("reason");
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i]->slot.baseline) table.rows[i][point] = trials[i]->find("baseline", {});
    if (complaints) table.rows[i].emplace_back(Value::word(trials[i]->complaint()));
  }
  return table;
}

template <typename CellFor>
void insert_after(Table& table, const char* before, const char* name, CellFor cell_for) {
  const auto found = std::ranges::find(table.columns, before);
  if (found == table.columns.end()) return;
  const auto place = found - table.columns.begin() + 1;
  table.columns.emplace(found + 1, name);
  for (std::size_t i = 0; auto& row : table.rows) row.insert(row.begin() + place, cell_for(i++));
}

Table table_of(const Results& results, const std::vector<Standing>& groups,
               const Selection& selection) {
  std::deque<Trial> means;
  std::unordered_map<const Trial*, const Standing*> group_of;
  Trials rows;
  for (const Standing& group : groups) {
    rows.push_back(group.trials.size() > 1 ? &means.emplace_back(mean_of(group)) : group.trials[0]);
    group_of[rows.back()] = &group;
  }
  rows = arranged(std::move(rows), results, selection);
  Table table = table_of(results, rows, {"trial", "repeat", "role"});
  insert_after(table, "point", "ok", [&](std::size_t row) {
    const Trials& trials = group_of.at(rows[row])->trials;
    return Value::word(fmt::format("{}/{}", std::ranges::count(trials, Status::ok, &Trial::status),
                                   trials.size()));
  });
  insert_after(table, "score", "+/-95%", [&](std::size_t row) {
    const auto interval = group_of.at(rows[row])->summary().value_or(Summary({0})).interval();
    return interval ? Cell(Value::of((interval->high - interval->low) / 2)) : Cell();
  });
  return table;
}

std::string within(std::size_t width, const Table& table, const Results& results) {
  Strings fillers{"trial", "fabric", "verified", "role"};
  const auto status = std::ranges::find(table.columns, "status") - table.columns.begin();
  if (std::ranges::all_of(table.rows,
                          [&](const auto& row) { return row[status] == Value::word("ok"); })) {
    fillers.emplace_back("status");
  }
  // To fit the width, metrics are dropped from the right. Those in the objective are dropped last.
  Strings spare;
  for (const std::string& metric : results.metric_names()) {
    spare.insert(spare.begin(), short_name(results.latest(), metric));
  }
  const std::string objective = objective_of(results.latest());
  const auto wanted = std::ranges::stable_partition(spare, [&](const std::string& name) {
    return !objective.empty() && objective.find(name) == std::string::npos;
  });
  spare.insert(objective.empty() && !spare.empty() ? spare.end() - 1 : wanted.begin(), "reason");
  const Strings axes = results.latest().space.names();
  spare.insert(spare.end(), axes.rbegin(), axes.rend());
  return fitted(table, width, fillers, spare);
}

}  // namespace

std::string overview(const Results& results, const Selection& selection, bool each_trial,
                     std::optional<std::size_t> width) {
  Trials trials = select_trials(results, {selection.where});
  const auto groups = each_trial ? std::vector<Standing>() : group_by_point(results, trials);
  const bool repeats =
      std::ranges::any_of(groups, [](const Standing& group) { return group.trials.size() > 1; });
  const Table table =
      repeats ? table_of(results, groups, selection)
              : table_of(results, arranged(std::move(trials), results, selection), Strings());
  return width ? within(*width, table, results) : to_text(table);
}

}  // namespace ibccsweep
