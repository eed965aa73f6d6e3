// The JSON form of every view. They share a file because the library is slow to compile.

#include "report/export/json.hpp"

#include <cmath>

#include "report/export/exports.hpp"
#include "report/table.hpp"
#include "report/wording.hpp"
#include "results/analysis/link_rates.hpp"
#include "results/index/trial_fields.hpp"

namespace ibccsweep {
namespace {

using ibccsweep::from;

Json from(const Values& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = from(value);
  return json;
}

Json from(std::optional<double> number) { return number ? Json(*number) : Json(); }

Json from(const Strings& columns, const std::vector<Cell>& cells) {
  Json row = Json::object();
  for (std::size_t i = 0; i < cells.size(); ++i) row[columns[i]] = from(cells[i]);
  return row;
}

Json from(const Table& table) {
  Json rows = Json::array();
  for (const auto& cells : table.rows) rows.push_back(from(table.columns, cells));
  return rows;
}

Json from(const std::optional<Interval>& interval) {
  return interval ? Json::array({interval->low, interval->high}) : Json();
}

Json from(const std::optional<Summary>& summary) {
  if (!summary) return nullptr;
  return {{"trials", summary->count},
          {"mean", summary->mean},
          {"median", summary->median},
          {"interval", from(summary->interval())}};
}

void add_cell(Json& row, const char* name, const auto& cell) { row[name] = plain_value(cell); }

template <typename Member>
void add_cell(Json& row, const char* name, const std::optional<Member>& cell) {
  if (cell) add_cell(row, name, *cell);
}

Json from(const Trial& trial, const Values& parameters, const Path& directory) {
  Json json;
  for_each_column(trial, [&](TrialColumn column, auto get_cell) {
    if (column.exported == TrialColumn::Export::never) return;
    json[std::string(column.name)] = from(get_cell());
  });
  json["parameters"] = from(parameters);
  json["metrics"] = Json::object();
  for (const auto& [name, value] : trial.metrics) {
    json["metrics"][std::string(name)] = from(Value::of(value));
  }
  json["directory"] = (directory / trial.directory()).string();
  json["notes"] = trial.notes;
  json["warnings"] = trial.warnings();
  for_each_table(trial, [&](const std::string& table, const auto& rows) {
    Json& list = json[table] = Json::array();
    for (const auto& row : rows) {
      Json& item = list.emplace_back();
      for_each_cell(row, [&](const char* name, const auto& cell) { add_cell(item, name, cell); });
    }
  });
  return json;
}

}  // namespace

Json from(const Cell& cell) {
  if (!cell) return nullptr;
  if (!cell->number) return cell->text;
  if (cell->text == "true" || cell->text == "false") return cell->text == "true";
  const double number = *cell->number;
  if (cell->text == format_number(number) + ".0") return number;
  // A value such as the version 1.10 stays text, because as a number it would read 1.1.
  if (cell->text != format_number(number)) return cell->text;
  if (number == std::floor(number) && std::abs(number) <= 0x1p53) {
    return static_cast<std::int64_t>(number);
  }
  return number;
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Table& table) {
  std::string text = "[";
  for (const auto& row : table.rows) {
    text += (text.size() == 1 ? "\n" : ",\n") + dump(from(table.columns, row), -1);
  }
  return text + "\n]\n";
}

std::string to_json(const PointView& view) {
  Json trials = Json::array();
  for (std::size_t i = 0; i < view.trials.size(); ++i) {
    trials.push_back(from(*view.trials[i], view.parameters[i], view.directory));
  }
  return dump({{"point", trials[0]["point"]},
               {"baseline", trials[0]["baseline"]},
               {"trials", trials}}) +
         '\n';
}

std::string to_json(const Best& view) {
  const Conclusion& conclusion = view.conclusion;
  const auto& judgement = conclusion.judgement;
  const Trial& trial = *conclusion.winner->trials.front();
  Json json{{"point", from(trial.find("point", {}))},
            {"axes", from(trial.slot.axes)},
            {"outcome", kOutcomes[conclusion.outcome]},
            {"verdict", verdict_of(view)},
            {"confirmed", conclusion.confirmed},
            {"simulated", view.results.is_simulated()},
            {"verified", view.results.is_verified()},
            {"stand_in", view.results.had_stand_in()},
            {"fabric", kFabricKinds[trial.fabric]},
            {"score", from(conclusion.score)},
            {"baseline", conclusion.baseline != nullptr
                             ? from(conclusion.baseline->trials.front()->find("baseline", {}))
                             : Json()},
            {"baseline_score", from(conclusion.baseline_score)},
            {"gain", judgement ? Json(judgement->gain) : Json()},
            {"judgement", judgement ? Json(kRulings[judgement->ruling]) : Json()},
            {"gain_interval", from(judgement.value_or(Judgement()).interval)},
            {"ties", Json::array()},
            {"ranking", from(view.ranking)},
            {"axis_shares", Json::object()},
            {"warnings", view.warnings}};
  for (const Standing* tie : conclusion.ties) json["ties"].push_back(tie->slot.point.value_or(0));
  for (const auto& [axis, share] : view.axes) json["axis_shares"][axis] = share;
  return dump(json) + '\n';
}

std::string to_json(const Recommendation& answer) {
  const auto listed = [](const std::vector<Recommendation::Change>& changes) {
    Json list = Json::array();
    for (const auto& change : changes) {
      list.push_back({{"name", change.name},
                      {"description", change.description},
                      {"metric", change.metric.name},
                      {"unit", kMetricUnits[change.metric.unit]},
                      {"before", change.before},
                      {"after", change.after},
                      {"gain", change.gain()},
                      {"judgement", kRulings[change.judgement.ruling]},
                      {"share_before", from(change.share_of_links(change.before))},
                      {"share_after", from(change.share_of_links(change.after))},
                      {"target", change.is_target},
                      {"measured", change.is_measured}});
      if (!change.assumption.empty()) list.back()["with"] = change.assumption;
    }
    return list;
  };
  Json options = Json::array();
  for (const auto& option : answer.options) {
    options.push_back({{"remedy", Recommendation::kRemedyKinds[option.remedy]},
                       {"name", option.name},
                       {"gain", option.gain},
                       {"worst_loss", option.worst_loss},
                       {"worst_case", option.worst_case.empty() ? Json() : Json(option.worst_case)},
                       {"measured", option.is_measured}});
  }
  Json changes = Json::array();
  for (const auto& change : answer.changes) {
    changes.push_back({{"name", change.name},
                       {"before", change.before ? Json(*change.before) : Json()},
                       {"after", change.after},
                       {"unit", change.unit},
                       {"meaning", change.meaning},
                       {"outside_real_policies", change.is_unpublished}});
  }
  const auto chosen = answer.chosen();
  return dump({{"recommendation", Recommendation::kAdvice[answer.advice]},
               {"remedy", chosen ? Json(Recommendation::kRemedyKinds[chosen->remedy]) : Json()},
               {"worst_loss", chosen ? chosen->worst_loss : 0},
               {"verdict", answer.verdict},
               {"finished", answer.is_finished},
               {"mechanism", answer.mechanism},
               {"simulated", answer.simulated},
               {"options", options},
               {"settings", from(answer.settings)},
               {"changes", changes},
               {"files", answer.files},
               {"scenarios", listed(answer.scenarios)},
               {"checks", listed(answer.checks)},
               {"evidence", answer.evidence},
               {"notes", answer.notes},
               {"assumptions", answer.assumptions},
               {"next", answer.next_command}}) +
         '\n';
}

std::string to_json(const Comparison& comparison) {
  return dump({{"metric", comparison.metric},
               {"sources", Json::array({kNumberSources[comparison.sources[0]],
                                        kNumberSources[comparison.sources[1]]})},
               {"verified", comparison.verified},
               {"points", from(comparison.table)},
               {"significant", comparison.significant},
               {"rank_correlation", from(comparison.rank_correlation)},
               {"warnings", comparison.warnings},
               {"regressions", comparison.regressions}}) +
         '\n';
}

std::string to_json(const Plan& plan) {
  const Campaign& campaign = plan.campaign;
  Json json{{"name", campaign.name},
            {"fabric", campaign.site ? Json(kFabricKinds[campaign.site->fabric.kind]) : Json()},
            {"settings", from(campaign.sweep.fixed)},
            {"axes", Json::object()},
            {"tables", Json::object()},
            {"points", plan.grid.points()},
            {"baselines", plan.grid.baselines()},
            {"repeats", campaign.schedule.repeats},
            {"trials", plan.grid.trials()},
            {"estimated_seconds", plan.estimate.count()},
            {"longest_seconds", plan.longest.count()},
            {"warnings", plan.warnings}};
  if (campaign.simulates()) {
    json.update({{"notice", kModelNotice}, {"memory_bytes", plan.model_bytes}});
  }
  for (const Axis& axis : campaign.sweep.space.axes()) {
    for (const Value& value : axis.values) json["axes"][axis.name].push_back(from(value));
  }
  for (const auto& [name, table] : campaign.sweep.basis.tables) json["tables"][name] = table.text();
  return dump(json) + '\n';
}

std::string to_json(const BenchmarkOutput& output) {
  Json rows = Json::array();
  for (const Values& row : output.rows) rows.push_back(from(row));
  Json json{{"status", kCompletions[output.status]},
            {"problems", output.problems},
            {"warnings", output.warnings},
            {"metrics", from(output.metrics)},
            {"rows", std::move(rows)}};
  if (output.simulated) json["notice"] = kModelNotice;
  return dump(json) + '\n';
}

std::string to_json(const Topology& topology) {
  return dump({{"switches", topology.count_end_ports(NodeType::switch_node)},
               {"ca_ports", topology.count_end_ports(NodeType::adapter)},
               {"router_ports", topology.count_end_ports(NodeType::router)},
               {"links", topology.count_links()},
               {"rates", count_rates(topology)},
               {"hash", topology.hash()}}) +
         '\n';
}

std::string to_json(const RunStatus& view) {
  return dump({{"name", view.name},
               {"state", kRunStates[view.state]},
               {"done", view.done},
               {"planned", view.planned},
               {"failed", view.failed},
               {"seconds_left", view.left ? Json(view.left->count()) : Json()},
               {"last", view.last},
               {"leader", view.leader},
               {"simulated", view.simulated},
               {"verified", view.verified},
               {"stand_in", view.stand_in}}) +
         '\n';
}

std::string to_json(const Inspection& found) {
  Json json{{"mechanism", found.mechanism},
            {"against", found.against},
            {"groups", Json::array()},
            {"drift", Json::array()},
            {"notes", found.notes}};
  for (const Inspection::Group& group : found.groups) {
    json["groups"].push_back({{"kind", group.is_switch ? "switch" : "adapter"},
                              {"state", Inspection::kStates[group.state]},
                              {"settings", from(group.settings)},
                              {"ports", group.ports}});
  }
  for (const auto& [node, port, guid, difference] : found.drift) {
    json["drift"].push_back({{"node", node},
                             {"port", port},
                             {"guid", format_guid(guid)},
                             {"field", difference.field},
                             {"wanted", difference.wanted},
                             {"found", difference.found}});
  }
  return dump(json) + '\n';
}

}  // namespace ibccsweep
