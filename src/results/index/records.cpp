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

Json store(const Values& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = store(value);
  return json;
}

std::string line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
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

}  // namespace ibccsweep
