#include "results/index/record_loader.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

unsigned small_count(const JsonNode& node) { return static_cast<unsigned>(node.count()); }

// Lists and objects that are empty are left out of a record.

JsonNode::Children list_in(const JsonNode& parent, std::string_view key) {
  const JsonNode* found = parent.find(key);
  return found != nullptr ? found->items() : JsonNode::Children();
}

JsonNode::Children object_in(const JsonNode& parent, std::string_view key) {
  const JsonNode* found = parent.find(key);
  return found != nullptr ? found->members() : JsonNode::Children();
}

Strings load_texts(const JsonNode::Children& list) {
  Strings texts;
  for (const JsonNode& item : list) texts.push_back(item.text());
  return texts;
}

Facts load_named_texts(const JsonNode::Children& object) {
  Facts texts;
  for (const JsonNode& item : object) texts.emplace(item.name, item.view());
  return texts;
}

Value load_value(const JsonNode& node) {
  if (node.kind == JsonNode::Kind::string) return Value::word(node.text());
  if (node.kind == JsonNode::Kind::array) return {node.item(0).text(), node.item(1).number()};
  return Value::of(node.number());
}

Values load_values(const JsonNode& parent, std::string_view key) {
  Values values;
  for (const JsonNode& item : object_in(parent, key)) {
    values.emplace_hint(values.end(), item.name, load_value(item));
  }
  return values;
}

Space load_space(const JsonNode& record) {
  std::vector<Axis> axes;
  for (const JsonNode& stored : list_in(record, "axes")) {
    const JsonNode* in_policy = stored.find("in_policy");
    Axis& axis = axes.emplace_back(Axis{.name = stored.at("name").text(),
                                        .dimension = stored.at("dimension").count(),
                                        .sets_cc = in_policy != nullptr && in_policy->flag()});
    for (const JsonNode& value : stored.at("values").items()) {
      axis.values.push_back(load_value(value));
    }
  }
  mark_cc_axes(axes);
  std::vector<Space::Coordinates> shapes;
  for (const JsonNode& stored : record.at("earlier_shapes").items()) {
    Space::Coordinates& shape = shapes.emplace_back();
    for (const JsonNode& size : stored.items()) shape.push_back(size.count());
  }
  return Space(std::move(axes), std::move(shapes));
}

/// All of a trial that needs no memory beside the Trial itself.
Trial load_fixed_fields(const JsonNode& record) {
  Trial trial{.number = record.at("trial").count(),
              .run = record.at("run").count(),
              .slot = {.repeat = small_count(record.at("repeat"))},
              .status = kStatuses.parse("status", record.at("status").view()),
              .fabric = kFabricKinds.parse("fabric", record.at("fabric").view()),
              .verified = record.at("verified").flag(),
              .completed = record.at("completed").flag()};
  if (const JsonNode* point = record.find("point")) {
    trial.slot.point = point->count();
  } else {
    trial.slot.baseline = kBaselines.parse("baseline", record.at("baseline").view());
  }
  if (const JsonNode* role = record.find("role")) {
    trial.slot.role = kRoles.parse("role", role->view());
  }
  if (const JsonNode* score = record.find("score")) trial.score = score->number();
  return trial;
}

void load_tables(const JsonNode& record, Trial& trial) {
  const auto steps = list_in(record, "steps");
  trial.steps.reserve(steps.size);
  for (const JsonNode& step : steps) {
    trial.steps.push_back({kStepKinds.parse("step", step.item(0).view()), step.item(1).text(),
                           Seconds(step.item(2).number()), Seconds(step.item(3).number())});
  }
  for (const JsonNode& item : list_in(record, "expectations")) {
    trial.expectations.push_back({item.item(0).text(), item.item(1).flag()});
  }
  for (const JsonNode& item : list_in(record, "mismatches")) {
    trial.mismatches.push_back(
        {item.item(0).text(), {item.item(1).text(), item.item(2).text(), item.item(3).text()}});
  }
  for (const JsonNode& item : list_in(record, "hottest_ports")) {
    trial.hottest_ports.push_back({item.item(0).text(), item.item(1).text(), item.item(2).count(),
                                   item.item(3).count(), item.item(4).count()});
  }
  const auto flows = list_in(record, "flows");
  trial.flows.reserve(flows.size);
  for (const JsonNode& item : flows) {
    trial.flows.push_back({item.item(0).text(), item.item(1).text(), small_count(item.item(2)),
                           item.item(3).text(), item.item(4).text(), Gbps(item.item(5).number())});
  }
}

bool is_stored_as(const JsonNode& node, const Value& value) {
  if (node.kind == JsonNode::Kind::string) return node.view() == value.text;
  return node.kind == JsonNode::Kind::array ? load_value(node) == value
                                            : node.number() == value.number;
}

/// Whether the record's axes are those that `space` gives for its point. In an imported study,
/// whose points keep their own numbers, they need not be.
bool axes_follow_from(const JsonNode& record, std::uint64_t point, const Space& space) {
  const JsonNode* axes = record.find("axes");
  if (axes == nullptr || point >= space.size()) return false;
  const Space::Coordinates place = space.coordinates(point);
  return std::ranges::all_of(space.axes(), [&](const Axis& axis) {
    const JsonNode* stored = axes->find(axis.name);
    return stored != nullptr && is_stored_as(*stored, axis.values.at(place.at(axis.dimension)));
  });
}

}  // namespace

Run load_run(const JsonNode& record) {
  std::vector<Occupation> occupations;
  for (const JsonNode& item : list_in(record, "occupations")) {
    occupations.push_back(
        {item.item(0).text(), load_texts(item.item(1).items()), item.item(2).text()});
  }
  const JsonNode& planned = record.at("planned_trials");
  const JsonNode* unsharded = record.find("unsharded_trials");
  return {.name = record.at("name").text(),
          .facts = load_named_texts(record.at("facts").members()),
          .campaign_text = record.at("campaign").text(),
          .site_text = record.at("site").text(),
          .definition = load_named_texts(record.at("definition").members()),
          .space = load_space(record),
          .fixed = load_values(record, "fixed"),
          .metrics = load_texts(record.at("metrics").items()),
          .aliases = load_named_texts(object_in(record, "aliases")),
          .planned_trials = planned.count(),
          .unsharded_trials = (unsharded != nullptr ? *unsharded : planned).count(),
          .direction = record.at("maximize").flag() ? Direction::maximize : Direction::minimize,
          .occupations = std::move(occupations),
          .base_cc = load_named_texts(object_in(record, "base_cc"))};
}

Trial load_trial(const JsonNode& record) {
  Trial trial = load_fixed_fields(record);
  trial.slot.axes = load_values(record, "axes");
  trial.baseline_values = load_values(record, "baseline_values");
  if (const JsonNode* reason = record.find("reason")) trial.reason = reason->text();
  trial.started = record.at("started").text();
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
  if (list_in(record, "violations").size > 0) trial.violations.resize(1);
  for (const JsonNode& item : list_in(record, "expectations")) {
    if (!item.item(1).flag()) trial.expectations.resize(1);
  }
  for (const JsonNode& warning : list_in(record, "output_warnings")) {
    if (warning.view().ends_with(kUnsettledWarning)) {
      trial.output_warnings.assign(1, std::string(kUnsettledWarning));
    }
  }
  return trial;
}

bool OutlineLoader::has_new_metrics(const JsonNode& record) {
  const auto metrics = object_in(record, "metrics");
  // Most trials have the metrics of the one before.
  bool is_same = metrics.size == last_names_.size();
  for (std::size_t place = 0; const JsonNode& metric : metrics) {
    is_same = is_same && metric.name == last_names_[place++];
  }
  if (is_same) return false;
  last_names_.clear();
  for (const JsonNode& metric : metrics) last_names_.emplace_back(metric.name);
  const std::size_t known = metric_names_.size();
  metric_names_.insert(last_names_.begin(), last_names_.end());
  return metric_names_.size() > known;
}

}  // namespace ibccsweep
