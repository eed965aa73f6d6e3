#include "results/index/records.hpp"

#include <nlohmann/json.hpp>

namespace ibccsweep {
namespace {

using Json = nlohmann::json;

/// A number whose text is not its shortest form, such as `1.10`, is stored as both.
Json store(const Value& value) {
  if (!value.number) return value.text;
  if (value.text == format_number(*value.number)) return *value.number;
  return Json::array({value.text, *value.number});
}

Value load_value(const Json& json) {
  if (json.is_string()) return Value::word(json.get<std::string>());
  if (json.is_array()) return {json.at(0).get<std::string>(), json.at(1).get<double>()};
  return Value::of(json.get<double>());
}

Json store(const Values& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = store(value);
  return json;
}

Values load_values(const Json& parent, const char* key) {
  Values values;
  if (!parent.contains(key)) return values;
  for (const auto& [name, value] : parent.at(key).items()) values.emplace(name, load_value(value));
  return values;
}

/// Lists that are empty are left out of a record.
const Json& list_in(const Json& parent, const char* key) {
  static const Json none = Json::array();
  return parent.contains(key) ? parent.at(key) : none;
}

std::string line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Run load_run(const Json& json) {
  std::vector<Axis> axes;
  for (const Json& stored : list_in(json, "axes")) {
    Axis& axis = axes.emplace_back(
        Axis{stored.at("name"), {}, stored.at("dimension"), stored.value("in_policy", false)});
    for (const Json& value : stored.at("values")) axis.values.push_back(load_value(value));
  }
  mark_cc_axes(axes);
  std::vector<Occupation> occupations;
  for (const Json& item : list_in(json, "occupations")) {
    occupations.push_back({item.at(0), item.at(1), item.at(2)});
  }
  return {.name = json.at("name"),
          .facts = json.at("facts"),
          .campaign_text = json.at("campaign"),
          .site_text = json.at("site"),
          .definition = json.at("definition"),
          .space = Space(std::move(axes), json.at("earlier_shapes")),
          .fixed = load_values(json, "fixed"),
          .metrics = json.at("metrics"),
          .aliases = json.value("aliases", Json::object()),
          .planned_trials = json.at("planned_trials"),
          .unsharded_trials = json.value("unsharded_trials", json.at("planned_trials")),
          .direction = json.at("maximize").get<bool>() ? Direction::maximize : Direction::minimize,
          .occupations = std::move(occupations),
          .base_cc = json.value("base_cc", Json::object())};
}

void load_details(const Json& json, Trial& trial) {
  for (const Json& step : list_in(json, "steps")) {
    trial.steps.push_back({kStepKinds.parse("step", step.at(0).get<std::string>()), step.at(1),
                           Seconds(step.at(2).get<double>()), Seconds(step.at(3).get<double>())});
  }
  for (const Json& item : list_in(json, "expectations")) {
    trial.expectations.push_back({item.at(0), item.at(1)});
  }
  for (const Json& item : list_in(json, "mismatches")) {
    trial.mismatches.push_back({item.at(0), {item.at(1), item.at(2), item.at(3)}});
  }
  for (const Json& item : list_in(json, "hottest_ports")) {
    trial.hottest_ports.push_back({item.at(0), item.at(1), item.at(2), item.at(3), item.at(4)});
  }
  for (const Json& item : list_in(json, "flows")) {
    trial.flows.push_back({item.at(0), item.at(1), item.at(2), item.at(3), item.at(4),
                           Gbps(item.at(5).get<double>())});
  }
  trial.slot.role = kRoles.parse("role", json.value("role", "regular"));
  trial.violations = list_in(json, "violations");
  trial.notes = list_in(json, "notes");
  trial.output_warnings = list_in(json, "output_warnings");
}

Trial load_trial(const Json& json) {
  Trial trial{.number = json.at("trial"),
              .run = json.at("run"),
              .slot = {.repeat = json.at("repeat"), .axes = load_values(json, "axes")},
              .baseline_values = load_values(json, "baseline_values"),
              .status = kStatuses.parse("status", json.at("status").get<std::string>()),
              .reason = json.value("reason", ""),
              .fabric = kFabricKinds.parse("fabric", json.at("fabric").get<std::string>()),
              .verified = json.at("verified"),
              .completed = json.at("completed"),
              .started = json.at("started"),
              .metrics = load_values(json, "metrics"),
              .counters = load_values(json, "counters")};
  if (json.contains("point")) {
    trial.slot.point = json.at("point").get<std::uint64_t>();
  } else {
    trial.slot.baseline = kBaselines.parse("baseline", json.at("baseline").get<std::string>());
  }
  if (json.contains("score")) trial.score = json.at("score").get<double>();
  load_details(json, trial);
  return trial;
}

/// Returns the version if the record is the header.
std::optional<int> load_record(std::string_view text, Results& results) {
  const Json json = Json::parse(text);
  if (json.contains("ibccsweep_index")) return json.at("ibccsweep_index").get<int>();
  if (json.contains("trial")) {
    Trial trial = load_trial(json);
    if (trial.run < 1 || trial.run > results.runs.size()) {
      throw Error("a trial comes before its run");
    }
    results.trials.push_back(std::move(trial));
  } else {
    results.runs.push_back(load_run(json));
  }
  return std::nullopt;
}

}  // namespace

std::string header_record() { return line({{"ibccsweep_index", kIndexVersion}}); }

std::string to_record(const Run& run) {
  Json json{{"name", run.name},
            {"facts", run.facts},
            {"campaign", run.campaign_text},
            {"site", run.site_text},
            {"definition", run.definition},
            {"earlier_shapes", run.space.earlier_shapes()},
            {"fixed", store(run.fixed)},
            {"metrics", run.metrics},
            {"aliases", run.aliases},
            {"planned_trials", run.planned_trials},
            {"unsharded_trials", run.unsharded_trials},
            {"maximize", run.direction == Direction::maximize},
            {"base_cc", run.base_cc}};
  for (const auto& [workload, hosts, alongside] : run.occupations) {
    json["occupations"].push_back(Json::array({workload, hosts, alongside}));
  }
  for (const Axis& axis : run.space.axes()) {
    Json values = Json::array();
    for (const Value& value : axis.values) values.push_back(store(value));
    json["axes"].push_back(
        {{"name", axis.name}, {"dimension", axis.dimension}, {"values", std::move(values)}});
    if (axis.sets_cc && !find_parameter(axis.name)) json["axes"].back()["in_policy"] = true;
  }
  return line(json);
}

std::string to_record(const Trial& trial) {
  Json json;
  json["trial"] = trial.number;
  json["run"] = trial.run;
  if (trial.slot.point) json["point"] = *trial.slot.point;
  if (trial.slot.baseline) json["baseline"] = kBaselines[*trial.slot.baseline];
  json["repeat"] = trial.slot.repeat;
  json["status"] = kStatuses[trial.status];
  json["fabric"] = kFabricKinds[trial.fabric];
  json["verified"] = trial.verified;
  json["completed"] = trial.completed;
  json["started"] = trial.started;
  json["axes"] = store(trial.slot.axes);
  if (!trial.reason.empty()) json["reason"] = trial.reason;
  if (!trial.baseline_values.empty()) json["baseline_values"] = store(trial.baseline_values);
  if (!trial.metrics.empty()) json["metrics"] = store(trial.metrics);
  if (!trial.counters.empty()) json["counters"] = store(trial.counters);
  if (trial.slot.role != Role::regular) json["role"] = kRoles[trial.slot.role];
  if (!trial.violations.empty()) json["violations"] = trial.violations;
  if (!trial.notes.empty()) json["notes"] = trial.notes;
  if (!trial.output_warnings.empty()) json["output_warnings"] = trial.output_warnings;
  if (trial.score) json["score"] = *trial.score;

  for (const Step& step : trial.steps) {
    json["steps"].push_back(
        Json::array({kStepKinds[step.kind], step.name, step.start.count(), step.length.count()}));
  }
  for (const auto& [expression, met] : trial.expectations) {
    json["expectations"].push_back(Json::array({expression, met}));
  }
  for (const auto& [port, difference] : trial.mismatches) {
    json["mismatches"].push_back(
        Json::array({port, difference.field, difference.wanted, difference.found}));
  }
  for (const FlowRate& flow : trial.flows) {
    json["flows"].push_back(
        Json::array({flow.workload, flow.group, flow.step, flow.from, flow.to, flow.gbps.count()}));
  }
  for (const PortActivity& port : trial.hottest_ports) {
    json["hottest_ports"].push_back(
        Json::array({port.from, port.to, port.xmit_wait, port.xmit_bytes, port.xmit_discards}));
  }
  return line(json);
}

ParsedLog parse_log(std::string_view text, const Path& file) {
  ParsedLog log;
  auto lines = split(text, '\n');
  lines.pop_back();  // empty, or a record without its newline
  log.results.trials.reserve(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::optional<int> version;
    try {
      version = load_record(lines[i], log.results);
    } catch (const std::exception&) {
      // A power cut can leave a block of zeros in the last record.
      if (i + 1 == lines.size() && contains(lines[i], '\0')) break;
      throw InputError("{}:{}: this record is damaged; delete the line to go on without it",
                       file.string(), i + 1);
    }
    if (i == 0 && !version) throw InputError("{} is not an index of ibccsweep", file.string());
    if (version > kIndexVersion) {
      throw InputError("{} is of format {}, and this ibccsweep reads up to {}; use a newer one",
                       file.string(), version.value_or(0), kIndexVersion);
    }
    log.whole_bytes += lines[i].size() + 1;
  }
  return log;
}

}  // namespace ibccsweep
