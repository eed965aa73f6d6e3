#include "report/export/exports.hpp"
#include "report/html/page_details.hpp"
#include "results/analysis/best.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/point_setup.hpp"
#include "results/analysis/selection.hpp"
#include "results/analysis/timeline.hpp"

namespace ibccsweep {
namespace {

/// Every digit is kept, since the page's filter must find the same trials as `list --where`.
Json exact_number(double number) {
  if (number != std::floor(number)) return number;
  return std::abs(number) <= 0x1p53 ? Json(static_cast<std::int64_t>(number)) : Json(number);
}

class PageColumn {
 public:
  PageColumn(const Run& run, const std::string& name, std::string_view kind)
      : name_(name),
        is_numeric_(kind == "metric" || kind == "count"),
        json_{{"name", name},
              {"label", short_name(run, name)},
              {"kind", kind},
              {"unit", unit_of(run, name)}} {
    if (is_numeric_) json_["sign"] = Metric::of(run, name).direction * 1;
    if (const Axis* axis = run.space.find(name)) {
      for (const Value& value : axis->values) levels_.place_of(value);
    }
  }

  void add(const Trial& trial) {
    const Cell cell = trial.find(name_, {});
    if (is_numeric_) {
      numbers_.push_back(cell && cell->number ? exact_number(*cell->number) : Json());
    } else {
      levels_.add(cell);
    }
  }

  Json finish() && {
    if (is_numeric_) {
      json_["values"] = std::move(numbers_);
    } else {
      levels_.store_in(json_);
    }
    return std::move(json_);
  }

 private:
  std::string name_;
  bool is_numeric_;
  Json json_;
  Json::array_t numbers_;
  Levels levels_;
};

Json columns_of(const Results& results) {
  std::vector<PageColumn> columns;
  const auto add = [&](std::string_view kind, const Strings& names) {
    for (const std::string& name : names) columns.emplace_back(results.latest(), name, kind);
  };
  add("count", {"trial", "point", "repeat"});
  add("word", {"baseline", "status", "role", "feasible", "verified", "reason"});
  add("unlisted", {"fabric", "started"});
  add("axis", results.latest().space.names());
  add("metric", {"score"});
  add("metric", results.metric_names());
  // The outer loop is over trials, because a large run does not fit into the processor's cache.
  for (const Trial& trial : results.trials) {
    for (PageColumn& column : columns) column.add(trial);
  }
  Json json = Json::array();
  for (PageColumn& column : columns) json.push_back(std::move(column).finish());
  return json;
}

/// A fixed setting has the same value, its first level, in every point. Only baselines differ, so
/// `baselines` maps the row of each baseline trial to the level that it had.
Json fixed_columns_of(const Results& results) {
  const Values& fixed = results.latest().fixed;
  Json columns = Json::array();
  for (const auto& [name, value] : fixed) {
    Levels levels;
    levels.place_of(value);
    std::map<std::string, std::size_t> baselines;
    for (const Trial& trial : results.trials) {
      if (!trial.slot.baseline) continue;
      baselines[std::to_string(&trial - results.trials.data())] =
          levels.place_of(trial.find(name, fixed));
    }
    levels.store_in(columns.emplace_back(Json{{"name", name}, {"baselines", baselines}}));
  }
  return columns;
}

Json tables_of(const Run& run) {
  constexpr std::string_view kPrefix = "cct.";
  Json tables = Json::object();
  for (const auto& [key, entries] : run.definition) {
    if (!key.starts_with(kPrefix) || entries.empty()) continue;
    const std::string name = key.substr(kPrefix.size());
    for (const TableEntry& entry : table_called(run, name).entries) {
      tables[name].push_back(entry.delay());
    }
  }
  return tables;
}

Json timeline_of(const Results& results) {
  const Timeline timeline(results);
  Json json{{"hosts", timeline.hosts}, {"kinds", Json::array()}};
  for (const auto& [name, alongside, hosts] : timeline.kinds) {
    Json& kind =
        json["kinds"].emplace_back(Json{{"name", name}, {"background", !alongside.empty()}});
    for (const auto& [first, count] : hosts) kind["hosts"].push_back({first, count});
  }
  if (!timeline.tasks.empty()) json["origin"] = format_timestamp(timeline.origin);
  const auto microseconds = [](Seconds span) { return std::llround(span.count() * 1e6); };
  Json& tasks = json["tasks"] = Json::array();
  for (const auto& [trial, kind, start, end] : timeline.tasks) {
    tasks.push_back(
        {trial - results.trials.data(), kind, microseconds(start), microseconds(end - start)});
  }
  return json;
}

Json campaign_of(const Results& results) {
  const Run& run = results.latest();
  Json json{{"name", run.name},
            {"tally", tally(results)},
            {"source", kNumberSources[source_of(results)]},
            {"imported", run.is_imported()},
            {"objective", objective_of(run)},
            {"constraints", find_in(run.definition, "objective.subject_to").value_or("")},
            {"text", run.campaign_text},
            {"fixed", Json::object()},
            {"workloads", Json::array()}};
  if (results.is_simulated()) json["notice"] = kModelNotice;
  if (results.had_stand_in()) json["standIn"] = kStandInNotice;
  if (!results.trials.empty()) json["fabric"] = kFabricKinds[results.trials.front().fabric];
  for (const auto& [name, value] : run.fixed) json["fixed"][name] = value.text;
  for (const Occupation& each : run.occupations) json["workloads"].push_back(each.workload);
  // A reparse or a merge knows less of the fabric than the runs before it.
  Facts facts;
  for (const Run& each : results.runs) facts.insert(each.facts.begin(), each.facts.end());
  json["facts"] = facts;
  return json;
}

Json superseded_rows(const Results& results) {
  Json rows = Json::array();
  for (const Trial* trial : results.earlier_attempts()) {
    rows.push_back(trial - results.trials.data());
  }
  return rows;
}

}  // namespace

Json page_data(const Results& results, const Path& directory) {
  Json json{{"campaign", campaign_of(results)}};
  json.get_ref<Json::object_t&>().reserve(32);  // An ordered object copies its content as it grows.
  std::optional<Best> best;
  try {
    json["best"] = Json::parse(to_json(best.emplace(results, 5)));
  } catch (const Error& error) {
    json["no_best"] = error.what();
  }
  std::optional<Standings> own;
  const Standings& standings = best ? best->standings : own.emplace(results);
  json["rows"] = results.trials.size();
  json["columns"] = columns_of(results);
  json["fixedColumns"] = fixed_columns_of(results);
  json["superseded"] = superseded_rows(results);
  json["configs"] = configs_of(results.latest(), standings);
  json["tables"] = tables_of(results.latest());
  json["timeline"] = timeline_of(results);
  const auto detailed =
      trials_by_interest(results, standings, best ? best->conclusion.winner : nullptr);
  json["output"] = raw_output_of(detailed, results.latest(), directory);
  json["traces"] = traces_of(detailed, results.latest(), directory);
  json["warnings"] = warnings_of(results, detailed);
  json["events"] = run_events(directory);
  return json;
}

}  // namespace ibccsweep
