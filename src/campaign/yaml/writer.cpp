#include "campaign/yaml/writer.hpp"

#include <yaml-cpp/yaml.h>

namespace ibccsweep {
namespace {

YAML::Node on_one_line(YAML::Node node) {
  node.SetStyle(YAML::EmitterStyle::Flow);
  return node;
}

std::string in_microseconds(Seconds span) { return fmt::format("{:.12g}us", span.count() * 1e6); }

std::string in_bytes(std::uint64_t bytes) {
  return bytes % 1024 == 0 ? fmt::format("{}KiB", bytes / 1024) : std::to_string(bytes);
}

/// Adds the keys `simulate` and `model`, as far as `model` differs from what it would be without.
void add_model(YAML::Node& map, const Assumptions& model, const Assumptions& inherited) {
  YAML::Node keys;
  if (model.window != inherited.window || model.longest_window != inherited.longest_window ||
      model.warmup != inherited.warmup) {
    YAML::Node window = on_one_line(map["simulate"]);
    window["from"] = in_microseconds(model.window);
    window["to"] = in_microseconds(std::max(model.window, model.longest_window));
    keys["warmup"] = in_microseconds(model.warmup);
  }
  if (model.buffer_bytes != inherited.buffer_bytes) keys["buffer"] = in_bytes(model.buffer_bytes);
  if (model.mtu != inherited.mtu) keys["mtu"] = model.mtu;
  if (model.delay != inherited.delay) keys["delay"] = in_microseconds(model.delay);
  if (model.host_delay != inherited.host_delay) {
    keys["host_delay"] = in_microseconds(model.host_delay);
  }
  if (model.virtual_lanes != inherited.virtual_lanes) keys["vls"] = model.virtual_lanes;
  if (model.receive_gbps && model.receive_gbps != inherited.receive_gbps) {
    keys["receive_gbps"] = format_number(model.receive_gbps->count());
  }
  if (model.routing != inherited.routing) {
    keys["routing"] = std::string(kRoutingKinds[model.routing]);
  }
  if (model.threshold_scale != inherited.threshold_scale) {
    keys["threshold_scale"] = format_number(model.threshold_scale);
  }
  if (model.all_switches_mark != inherited.all_switches_mark) {
    keys["all_switches_mark"] = model.all_switches_mark;
  }
  if (keys.size() > 0) map["model"] = on_one_line(keys);
}

YAML::Node node_of(const FlowGroup& group) {
  const FlowShape& shape = group.shape;
  const FlowShape usual;
  YAML::Node map;
  if (shape.collective) {
    map["collective"] = std::string(kCollectives[*shape.collective]);
    map["hosts"] = join(group.members(), ",");
  } else {
    map["from"] = join(group.from, ",");
    map["to"] = join(group.to, ",");
    if (group.pairing != Pairing::all) map["pairing"] = std::string(kPairings[group.pairing]);
  }
  if (shape.service_level != usual.service_level) map["sl"] = shape.service_level;
  if (shape.message_bytes != usual.message_bytes) map["size"] = in_bytes(shape.message_bytes);
  if (shape.depth) map["depth"] = *shape.depth;
  if (shape.queue_pairs != usual.queue_pairs) map["qps"] = shape.queue_pairs;
  if (shape.has_probe()) map["probe"] = std::string(kProbes[shape.probe]);
  if (shape.pause) map["pause"] = in_microseconds(*shape.pause);
  if (shape.rails != usual.rails) {
    map["rails"] = shape.rails == FlowShape::kAllRails ? "all" : std::to_string(shape.rails);
  }
  return on_one_line(map);
}

YAML::Node node_of(const Workload& workload, const Assumptions& of_site) {
  YAML::Node map;
  map["name"] = workload.name;
  if (workload.duration) map["duration"] = format_number(workload.duration->count()) + 's';
  for (const Template& argument : workload.command) {
    map["command"].push_back(argument.render(nullptr));
  }
  for (const FlowGroup& group : workload.groups) map["flows"][group.name] = node_of(group);
  for (const SweptShape& swept : workload.swept_shapes) {
    map["flows"][workload.groups[swept.group].name][swept.key] =
        swept.value.render([](const std::string& name) { return Value::word("{{" + name + "}}"); });
  }
  if (workload.has_flows()) add_model(map, workload.model, of_site);
  return map;
}

void add_sweep(YAML::Node& root, const SweepPlan& sweep, const CampaignNotes& notes) {
  for (const auto& [name, value] : sweep.fixed) {
    if (sweep.origins.at(name) == Origin::campaign) root["settings"][name] = value.text;
  }
  std::map<std::size_t, Strings> dimensions;
  for (const Axis& axis : sweep.space.axes()) {
    dimensions[axis.dimension].push_back(axis.name);
    YAML::Node values;
    for (const Value& value : axis.values) {
      YAML::Node item;
      if (const auto table = find_in(notes.tables, value.text)) {
        item["name"] = value.text;
        item["curve"] = std::string(kCurves[table->curve]);
        item["min_rate"] = format_number(table->min_rate);
      } else {
        item = value.text;
      }
      values.push_back(on_one_line(item));
    }
    root["sweep"][axis.name] = values[0].IsMap() ? values : on_one_line(values);
  }
  for (const auto& [dimension, names] : dimensions) {
    if (names.size() > 1) root["together"].push_back(on_one_line(YAML::Node(names)));
  }
}

void add_schedule(YAML::Node& root, const SchedulePlan& schedule) {
  YAML::Node baselines(YAML::NodeType::Sequence);
  for (const Baseline baseline : schedule.baselines) {
    baselines.push_back(std::string(kBaselines[baseline]));
  }
  if (schedule.where) root["where"] = schedule.where->source();
  root["baselines"] = on_one_line(baselines);
  root["repeats"] = schedule.repeats;
  const Search& search = schedule.search;
  YAML::Node map = on_one_line(root["search"]);
  map["method"] = std::string(kSearchMethods[search.method]);
  map["seed"] = search.seed;
  if (search.budget) map["budget"] = *search.budget;
  if (search.confirm) map["confirm"] = search.confirm->leaders;
  if (search.drops_early) map["drop_early"] = true;
  if (search.contenders != Search().contenders) map["contenders"] = search.contenders;
}

std::string text_of(const YAML::Emitter& out) {
  if (!out.good()) throw std::logic_error(out.GetLastError());
  return std::string(out.c_str()) + '\n';
}

}  // namespace

std::string to_yaml(const Campaign& campaign, const CampaignNotes& notes) {
  YAML::Node root;
  root["version"] = 1;
  root["name"] = campaign.name;
  root["site"] = notes.site.string();
  root["mechanism"] = std::string(campaign.mechanism->name);
  add_sweep(root, campaign.sweep, notes);
  add_schedule(root, campaign.schedule);
  if (const auto& objective = campaign.goals.objective) {
    YAML::Node map = root["objective"];
    map[objective->direction == Direction::maximize ? "maximize" : "minimize"] =
        objective->score.source();
    for (const Expression& constraint : objective->constraints) {
      map["subject_to"].push_back(constraint.source());
    }
  }

  // A node cannot hold comments, so the workloads go to the emitter one by one.
  YAML::Emitter out;
  out << YAML::Comment(join(notes.heading, "\n")) << YAML::BeginMap;
  for (const auto& entry : root) out << entry.first << entry.second;
  out << "workloads" << YAML::BeginSeq;
  for (const Workload& workload : campaign.workloads) {
    out << YAML::BeginMap;
    for (const auto& entry : node_of(workload, campaign.required_site().fabric.model)) {
      out << entry.first << entry.second;
      const auto comment = find_in(notes.comments, workload.name);
      if (comment && entry.first.Scalar() == "name") out << YAML::Comment(*comment);
    }
    out << YAML::EndMap;
  }
  return text_of(out << YAML::EndSeq << YAML::EndMap);
}

std::string to_yaml(const Site& site, const ModelFiles& files) {
  YAML::Node root;
  root["version"] = 1;
  YAML::Node fabric = root["fabric"];
  fabric["kind"] = "model";
  fabric["topology"] = files.topology.string();
  fabric["routes"] = files.routes.value_or("minhop").string();
  if (!site.fabric.exempt.empty()) fabric["exempt"] = on_one_line(YAML::Node(site.fabric.exempt));
  add_model(fabric, site.fabric.model, Site::Fabric().model);
  // Without this key, the base file would decide how the model routes.
  on_one_line(fabric["model"])["routing"] = std::string(kRoutingKinds[site.fabric.model.routing]);
  const auto add_path = [&](const char* key, const std::optional<Path>& path) {
    if (path) root["subnet_manager"][key] = absolute(*path).lexically_normal().string();
  };
  add_path("base_config", site.subnet_manager.base_config);
  add_path("base_policy", files.base_policy);
  if (!site.storage.empty()) root["storage"] = join(site.storage, ",");
  for (const auto& [host, guid] : site.ports) root["ports"][host] = format_guid(guid);
  YAML::Emitter out;
  return text_of(out << YAML::Comment("The packet model of this fabric.") << root);
}

}  // namespace ibccsweep
