#include "results/import/import.hpp"

#include <set>

#include "campaign/yaml/yaml.hpp"
#include "results/analysis/metrics.hpp"
#include "results/import/llnl_index.hpp"
#include "results/index/trial_fields.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kKey = "conf_file";

/// The parameters that vary become axes, the slowest first.
void describe_sweep(const LlnlIndex& index, Run& run) {
  std::vector<std::pair<std::size_t, Axis>> by_changes;
  for (const auto& [name, first] : index.entries.front().parameters) {
    Axis axis{name};
    std::set<std::string> seen;
    std::size_t changes = 0;
    for (const Value* before = &first; const LlnlIndex::Entry& entry : index.entries) {
      const Value& value = entry.parameters.at(name);
      if (*std::exchange(before, &value) != value) ++changes;
      if (seen.insert(value.text).second) axis.values.push_back(value);
    }
    if (changes == 0) {
      run.fixed[name] = first;
      run.definition["settings." + name] = first.text;
    } else {
      by_changes.emplace_back(changes, std::move(axis));
    }
  }
  std::ranges::stable_sort(by_changes, {}, [](const auto& each) { return each.first; });
  std::vector<Axis> axes;
  for (auto& [changes, axis] : by_changes) {
    axis.dimension = axes.size();
    axes.push_back(std::move(axis));
  }
  mark_cc_axes(axes);
  run.space = Space(std::move(axes));
  run.definition["sweep"] = join(run.space.names(), ", ");
  run.definition["imported"] = "yes";  // This key keeps any campaign from resuming the study.
  for (const auto& [name, table] : index.tables) run.definition["cct." + name] = table.text();
}

Trial trial_of(const LlnlIndex::Entry& entry, const Run& run) {
  Trial trial{.slot = {.point = entry.point}, .notes = {"imported for " + entry.file}};
  for (const Axis& axis : run.space.axes()) {
    trial.slot.axes[axis.name] = entry.parameters.at(axis.name);
  }
  return trial;
}

/// A column of the sheet is no metric if it repeats the index, or has the name of an exported
/// column.
bool is_reserved(const std::string& name) {
  bool is_column = false;
  for_each_column(Trial(), [&](TrialColumn column, auto /*get_cell*/) {
    is_column = is_column || (column.name == name && column.exported != TrialColumn::Export::never);
  });
  return name == kKey || (is_column && name != "score") || find_parameter(name) ||
         name.starts_with(kVariablePrefix) || name.starts_with(kOptionPrefix);
}

class SheetReader {
 public:
  SheetReader(const Sheet& sheet, const LlnlIndex& index, Run& run) : sheet_(sheet), run_(run) {
    for (const LlnlIndex::Entry& entry : index.entries) {
      entries_.emplace(file_key(entry.file), &entry);
    }
    for (std::size_t column = 0; const std::string& name : sheet.headings()) {
      if (name == kKey) key_ = column;
      if (!is_reserved(name)) consider(column, name);
      ++column;
    }
    if (metrics_.empty()) {
      throw InputError("no column beside {} has numbers, so the sheet holds no results to import",
                       kKey);
    }
  }

  std::vector<Trial> trials() {
    std::vector<Trial> trials;
    for (const Sheet::Row& row : sheet_.rows()) {
      if (is_remark(row)) {
        log::warning("{}", row.where.prefix("this row is left out, since it names no config"));
        continue;
      }
      Trial& trial = trials.emplace_back(start(row));
      trial.slot.repeat += repeats_[trial.slot.key()]++;
      for (const auto& [column, name] : metrics_) {
        if (const auto number = sheet_.number(row, column)) {
          trial.metrics.set(name, *number);
        }
      }
      if (trial.metrics.empty()) trial.fail(Status::failed, "its row has no numbers");
    }
    return trials;
  }

 private:
  void consider(std::size_t column, const std::string& name) {
    if (sheet_.is_numeric(column)) return add_metric(column, name);
    for (const Sheet::Row& row : sheet_.rows()) {
      const std::string& cell = row.cells[column];
      if (cell.find_first_of("0123456789") == std::string::npos) continue;
      return log::warning(
          "{}",
          row.where.prefix(fmt::format(
              "{} is left out, since \"{}\" is not a plain number; a unit belongs in the heading",
              name, printable(cell))));
    }
  }

  void add_metric(std::size_t column, const std::string& name) {
    if (name.empty()) {
      return log::warning("column {} is left out, since it has no heading in Latin letters",
                          column + 1);
    }
    const std::string metric = name == "score" || name[0] <= '9' ? "study_" + name : name;
    check_name(metric);
    metrics_.emplace_back(column, metric);
    run_.metrics.push_back(metric);
  }

  /// Whether the row is a footnote or a row of totals.
  [[nodiscard]] bool is_remark(const Sheet::Row& row) const {
    static const auto totals = words("total totals sum mean average median min max");
    const std::string name = file_key(row.cells[key_]);
    const bool alone = std::ranges::count(row.cells, "") + 1 == std::ssize(row.cells);
    return !entries_.contains(name) && !contains(kBaselines.names, name) &&
           (alone || contains(totals, name));
  }

  [[nodiscard]] Trial start(const Sheet::Row& row) const {
    const std::string name = file_key(row.cells[key_]);
    if (contains(kBaselines.names, name)) {
      return {.slot = {.baseline = kBaselines.parse(kKey, name)}};
    }
    if (const auto entry = find_in(entries_, name)) return trial_of(**entry, run_);
    throw InputError(
        row.where,
        fmt::format("the index has no config \"{}\"; a baseline is called cc-off or current",
                    printable(row.cells[key_])));
  }

  const Sheet& sheet_;
  Run& run_;
  std::map<std::string, const LlnlIndex::Entry*> entries_;
  std::size_t key_ = 0;
  std::vector<std::pair<std::size_t, std::string>> metrics_;
  std::map<std::string, unsigned> repeats_;
};

void score_trials(const ImportRequest& request, Run& run, std::vector<Trial>& trials) {
  const std::string usual =
      contains(run.metrics, "study_score") ? "study_score" : run.metrics.front();
  const std::string source = request.objective.value_or(usual);
  run.direction = request.objective ? request.direction : Metric::named(usual).direction;
  run.definition[run.objective_key()] = source;
  if (!request.objective) {
    log::info("the score is {}, and {} is better; --maximize or --minimize chooses another", usual,
              run.direction == Direction::maximize ? "higher" : "lower");
  }
  Scope scope{run.metrics};
  for (const std::string& axis : run.space.names()) scope.names.push_back(axis);
  const Expression objective(source, scope);
  for (Trial& trial : trials) {
    if (trial.status != Status::ok) continue;
    trial.score = objective.evaluate([&](const std::string& name) { return trial.find(name, {}); })
                      .value_or(Value())
                      .number;
  }
}

}  // namespace

Results import_study(const ImportRequest& request) {
  const LlnlIndex index(load_source(request.index));
  Run run{.name = absolute(request.index).lexically_normal().parent_path().filename(),
          .facts = facts_of_this_moment()};
  run.facts["imported_from"] = absolute(request.index);
  describe_sweep(index, run);

  std::vector<Trial> trials;
  if (request.results) {
    const Source source = load_source(*request.results);
    const Sheet sheet(source, kKey, request.decimal_mark);
    trials = located({source}, [&] { return SheetReader(sheet, index, run).trials(); });
    score_trials(request, run, trials);
    run.facts["imported_results"] = absolute(*request.results);
    std::set<std::uint64_t> measured;
    for (const Trial& trial : trials) {
      if (trial.slot.point) measured.insert(*trial.slot.point);
    }
    if (measured.size() < index.entries.size()) {
      log::warning("the results have no row for {} of the {}",
                   grouped(index.entries.size() - measured.size()),
                   counted(index.entries.size(), "config"));
    }
  } else {
    for (const LlnlIndex::Entry& entry : index.entries) {
      trials.emplace_back(trial_of(entry, run))
          .fail(Status::not_applied, "imported without results");
    }
  }
  for (std::uint64_t number = 0; Trial & trial : trials) {
    trial.number = ++number;
    trial.run = 1;
    trial.fabric = FabricKind::hardware;
  }
  run.planned_trials = run.unsharded_trials = trials.size();
  return {{std::move(run)}, std::move(trials)};
}

}  // namespace ibccsweep
