#include "results/index/record_loader.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

std::string text_of(const JsonNode& node) { return std::string(json_string(node)); }

unsigned small_count(const JsonNode& node) { return static_cast<unsigned>(json_count(node)); }

// Lists and objects that are empty are left out of a record.

JsonNode::ConstArray list_in(const JsonNode& parent, std::string_view key) {
  static const JsonNode none(rapidjson::kArrayType);
  const JsonNode* found = find_member(parent, key);
  return (found != nullptr ? *found : none).GetArray();
}

JsonNode::ConstObject object_in(const JsonNode& parent, std::string_view key) {
  static const JsonNode none(rapidjson::kObjectType);
  const JsonNode* found = find_member(parent, key);
  return (found != nullptr ? *found : none).GetObject();
}

Strings load_texts(const JsonNode::ConstArray& list) {
  Strings texts;
  for (const JsonNode& item : list) texts.push_back(text_of(item));
  return texts;
}

Facts load_named_texts(const JsonNode::ConstObject& object) {
  Facts texts;
  for (const auto& item : object) texts.emplace(json_string(item.name), json_string(item.value));
  return texts;
}

Value load_value(const JsonNode& node) {
  if (is_json_string(node)) return Value::word(text_of(node));
  if (node.IsArray()) return {text_of(node[0]), json_number(node[1])};
  return Value::of(json_number(node));
}

Values load_values(const JsonNode& parent, std::string_view key) {
  Values values;
  for (const auto& item : object_in(parent, key)) {
    values.emplace_hint(values.end(), json_string(item.name), load_value(item.value));
  }
  return values;
}

Space load_space(const JsonNode& record) {
  std::vector<Axis> axes;
  for (const JsonNode& stored : list_in(record, "axes")) {
    const JsonNode* in_policy = find_member(stored, "in_policy");
    Axis& axis = axes.emplace_back(Axis{.name = text_of(member(stored, "name")),
                                        .dimension = json_count(member(stored, "dimension")),
                                        .sets_cc = in_policy != nullptr && in_policy->GetBool()});
    for (const JsonNode& value : member(stored, "values").GetArray()) {
      axis.values.push_back(load_value(value));
    }
  }
  mark_cc_axes(axes);
  std::vector<Space::Coordinates> shapes;
  for (const JsonNode& stored : member(record, "earlier_shapes").GetArray()) {
    Space::Coordinates& shape = shapes.emplace_back();
    for (const JsonNode& size : stored.GetArray()) shape.push_back(json_count(size));
  }
  return Space(std::move(axes), std::move(shapes));
}

/// All of a trial that needs no memory beside the Trial itself.
Trial load_fixed_fields(const JsonNode& record) {
  Trial trial{.number = json_count(member(record, "trial")),
              .run = json_count(member(record, "run")),
              .slot = {.repeat = small_count(member(record, "repeat"))},
              .status = kStatuses.parse("status", json_string(member(record, "status"))),
              .fabric = kFabricKinds.parse("fabric", json_string(member(record, "fabric"))),
              .verified = member(record, "verified").GetBool(),
              .completed = member(record, "completed").GetBool()};
  if (const JsonNode* point = find_member(record, "point")) {
    trial.slot.point = json_count(*point);
  } else {
    trial.slot.baseline = kBaselines.parse("baseline", json_string(member(record, "baseline")));
  }
  if (const JsonNode* role = find_member(record, "role")) {
    trial.slot.role = kRoles.parse("role", json_string(*role));
  }
  if (const JsonNode* score = find_member(record, "score")) trial.score = json_number(*score);
  return trial;
}

void load_tables(const JsonNode& record, Trial& trial) {
  const auto steps = list_in(record, "steps");
  trial.steps.reserve(steps.Size());
  for (const JsonNode& step : steps) {
    trial.steps.push_back({kStepKinds.parse("step", json_string(step[0])), text_of(step[1]),
                           Seconds(json_number(step[2])), Seconds(json_number(step[3]))});
  }
  for (const JsonNode& item : list_in(record, "expectations")) {
    trial.expectations.push_back({text_of(item[0]), item[1].GetBool()});
  }
  for (const JsonNode& item : list_in(record, "mismatches")) {
    trial.mismatches.push_back(
        {text_of(item[0]), {text_of(item[1]), text_of(item[2]), text_of(item[3])}});
  }
  for (const JsonNode& item : list_in(record, "hottest_ports")) {
    trial.hottest_ports.push_back({text_of(item[0]), text_of(item[1]), json_count(item[2]),
                                   json_count(item[3]), json_count(item[4])});
  }
  const auto flows = list_in(record, "flows");
  trial.flows.reserve(flows.Size());
  for (const JsonNode& item : flows) {
    trial.flows.push_back({text_of(item[0]), text_of(item[1]), small_count(item[2]),
                           text_of(item[3]), text_of(item[4]), Gbps(json_number(item[5]))});
  }
}

bool is_stored_as(const JsonNode& node, const Value& value) {
  if (is_json_string(node)) return json_string(node) == value.text;
  return node.IsArray() ? load_value(node) == value : json_number(node) == value.number;
}

/// Whether the record's axes are those that `space` gives for its point. In an imported study,
/// whose points keep their own numbers, they need not be.
bool axes_follow_from(const JsonNode& record, std::uint64_t point, const Space& space) {
  const JsonNode* axes = find_member(record, "axes");
  if (axes == nullptr || point >= space.size()) return false;
  const Space::Coordinates place = space.coordinates(point);
  return std::ranges::all_of(space.axes(), [&](const Axis& axis) {
    const JsonNode* stored = find_member(*axes, axis.name);
    return stored != nullptr && is_stored_as(*stored, axis.values.at(place.at(axis.dimension)));
  });
}

}  // namespace

Run load_run(const JsonNode& record) {
  std::vector<Occupation> occupations;
  for (const JsonNode& item : list_in(record, "occupations")) {
    occupations.push_back({text_of(item[0]), load_texts(item[1].GetArray()), text_of(item[2])});
  }
  const JsonNode& planned = member(record, "planned_trials");
  const JsonNode* unsharded = find_member(record, "unsharded_trials");
  return {
      .name = text_of(member(record, "name")),
      .facts = load_named_texts(member(record, "facts").GetObject()),
      .campaign_text = text_of(member(record, "campaign")),
      .site_text = text_of(member(record, "site")),
      .definition = load_named_texts(member(record, "definition").GetObject()),
      .space = load_space(record),
      .fixed = load_values(record, "fixed"),
      .metrics = load_texts(member(record, "metrics").GetArray()),
      .aliases = load_named_texts(object_in(record, "aliases")),
      .planned_trials = json_count(planned),
      .unsharded_trials = json_count(unsharded != nullptr ? *unsharded : planned),
      .direction = member(record, "maximize").GetBool() ? Direction::maximize : Direction::minimize,
      .occupations = std::move(occupations),
      .base_cc = load_named_texts(object_in(record, "base_cc"))};
}

Trial load_trial(const JsonNode& record) {
  Trial trial = load_fixed_fields(record);
  trial.slot.axes = load_values(record, "axes");
  trial.baseline_values = load_values(record, "baseline_values");
  if (const JsonNode* reason = find_member(record, "reason")) trial.reason = text_of(*reason);
  trial.started = text_of(member(record, "started"));
  trial.metrics = load_values(record, "metrics");
  trial.counters = load_values(record, "counters");
  trial.violations = load_texts(list_in(record, "violations"));
  trial.notes = load_texts(list_in(record, "notes"));
  trial.output_warnings = load_texts(list_in(record, "output_warnings"));
  load_tables(record, trial);
  return trial;
}

Trial OutlineLoader::load(const JsonNode& record, const Space& space) {
  Trial trial = load_fixed_fields(record);
  if (has_new_metrics(record) || !trial.slot.point) return load_trial(record);
  if (!axes_follow_from(record, *trial.slot.point, space)) {
    trial.slot.axes = load_values(record, "axes");
  }
  if (!list_in(record, "violations").Empty()) trial.violations.resize(1);
  for (const JsonNode& item : list_in(record, "expectations")) {
    if (!item[1].GetBool()) trial.expectations.resize(1);
  }
  for (const JsonNode& warning : list_in(record, "output_warnings")) {
    if (json_string(warning).ends_with(kUnsettledWarning)) {
      trial.output_warnings.assign(1, std::string(kUnsettledWarning));
    }
  }
  return trial;
}

bool OutlineLoader::has_new_metrics(const JsonNode& record) {
  const auto metrics = object_in(record, "metrics");
  const auto has_name = [](const auto& metric, const std::string& name) {
    return json_string(metric.name) == name;
  };
  // Most trials have the metrics of the one before.
  if (std::equal(metrics.begin(), metrics.end(), last_names_.begin(), last_names_.end(),
                 has_name)) {
    return false;
  }
  last_names_.clear();
  for (const auto& metric : metrics) last_names_.push_back(text_of(metric.name));
  const std::size_t known = metric_names_.size();
  metric_names_.insert(last_names_.begin(), last_names_.end());
  return metric_names_.size() > known;
}

}  // namespace ibccsweep
