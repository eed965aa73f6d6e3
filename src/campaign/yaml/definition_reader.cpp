#include "campaign/yaml/readers.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

/// Keys that are labels or file names, or that enter the definition by their meaning.
bool is_left_out(const std::string& key) {
  static const auto keys = words(
      "version name site mechanism settings sweep together repeats baselines site.version "
      "site.fabric.topology site.fabric.routes site.subnet_manager.base_config "
      "site.subnet_manager.config site.subnet_manager.files site.subnet_manager.base_policy");
  return key.starts_with("x-") || key.starts_with("site.x-") || contains(keys, key);
}

/// Choices and durations mean the same in any letter case, and with blanks.
std::string usual_spelling(const std::string& key, const std::string& text) {
  static const Pattern lenient(
      R"(\.(kind|apply|control|method|pattern|pairing|probe|traffic|duration|warmup|timeout|simulate|delay)$)");
  static const Pattern users_own(R"(\.(env|metrics|ports)\.\w+$)");
  return lenient.search(key) && !users_own.search(key) ? lower(join(words(text), "")) : text;
}

void flatten(const Yaml& yaml, const std::string& key, Campaign& campaign) {
  campaign.places.emplace(key, yaml.where());
  if (is_left_out(key)) return;
  if (yaml.is_scalar()) {
    campaign.definition[key] = usual_spelling(key, yaml.text());
  } else if (key == "workloads") {
    Strings order;
    for (const Yaml& workload : yaml.items()) {
      order.push_back(workload.at("name").name());
      flatten(workload, "workloads." + order.back(), campaign);
      campaign.definition.erase(fmt::format("workloads.{}.name", order.back()));
    }
    campaign.definition[key] = join(order, ", ");
  } else if (yaml.is_list()) {
    Strings items;
    for (const Yaml& item : yaml.items()) {
      items.push_back('\'' + replace_all(item.text(), "'", "''") + '\'');
    }
    campaign.definition[key] = '[' + join(items, ", ") + ']';
  } else {
    for (const Yaml& entry : yaml.entries()) flatten(entry, key + '.' + entry.key(), campaign);
  }
}

void define_sweep(Campaign& campaign) {
  Definition& definition = campaign.definition;
  std::vector<Strings> dimensions(campaign.sweep.space.shape().size());
  for (const Axis& axis : campaign.sweep.space.axes()) {
    dimensions[axis.dimension].push_back(axis.name);
  }
  Strings axes;
  for (const Strings& names : dimensions) axes.push_back(join(names, " together with "));
  definition["sweep"] = join(axes, ", ");

  for (const auto& [name, value] : campaign.sweep.fixed) {
    definition["settings." + name] = value.text;
  }
  for (const auto& [name, table] : campaign.sweep.basis.tables) {
    definition["cct." + name] = table.text();
  }
  definition["repeats"] = std::to_string(campaign.schedule.repeats);
  for (const Baseline baseline : campaign.schedule.baselines) {
    definition[fmt::format("baselines.{}", kBaselines[baseline])] = "listed";
  }
  if (campaign.goals.uses_baseline()) {
    definition["objective.first baseline"] = kBaselines[campaign.schedule.baselines.front()];
  }
}

}  // namespace

void define(const Yaml& root, const Yaml& site, Campaign& campaign) {
  for (const Yaml& entry : root.entries()) flatten(entry, entry.key(), campaign);
  for (const Yaml& entry : site.entries()) flatten(entry, "site." + entry.key(), campaign);
  define_sweep(campaign);

  if (campaign.site && campaign.site->fabric.topology) {
    campaign.definition["site.fabric.topology"] = campaign.site->fabric.topology->hash();
  }
  if (campaign.site && campaign.site->fabric.routes) {
    campaign.definition["site.fabric.routes"] = campaign.site->fabric.routes->hash();
  }
  for (const SideFile& file : campaign.sweep.templates) {
    campaign.definition[std::string(kTemplatePrefix) + file.target] = file.text;
  }
  if (const Source& policy = campaign.sweep.policy_file) {
    Strings lines;
    for (const auto line : split(policy->text(), '\n')) {
      lines.emplace_back(is_utf8(line) ? line : printable(line));  // The index holds only UTF-8.
    }
    campaign.definition[kBasePolicyKey] = join(lines, "\n");
  }
  campaign.definition.merge(base_definition(campaign.sweep.base));
}

}  // namespace ibccsweep
