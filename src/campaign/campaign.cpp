#include "campaign/campaign.hpp"

#include <set>

#include "campaign/parameter_reader.hpp"

namespace ibccsweep {

const Site& Campaign::required_site() const {
  if (site) return *site;
  throw InputError(Location{source},
                   "the campaign names no site; add site: FILE, or pass --site FILE");
}

Strings Campaign::parameter_names() const {
  Strings names = space.names();
  for (const auto& [parameter, value] : fixed) names.push_back(parameter);
  return names;
}

Values Campaign::parameters(Values axes) const {
  axes.insert(fixed.begin(), fixed.end());
  return axes;
}

std::optional<Settings> Campaign::settings(const Values& axes) const {
  if (by_policy) return std::nullopt;
  return to_settings(parameters(axes), tables);
}

Lookup Campaign::sample_placeholders() const {
  Values values = parameters(space.at(0));
  for (const char* counter : {"point", "trial", "repeat"}) values.emplace(counter, Value::of(1));
  values.emplace("campaign_dir", Value::word(directory()));
  return [values = std::move(values)](const std::string& key) { return find_in(values, key); };
}

std::vector<Value> Campaign::values_of(const std::string& parameter) const {
  if (const Axis* axis = space.find(parameter)) return axis->values;
  return {fixed.at(parameter)};
}

Strings Campaign::metric_names() const {
  Strings names;
  for (const Workload& workload : workloads) {
    for (std::string& metric : workload.metric_names(simulates())) {
      names.push_back(std::move(metric));
    }
  }
  if (site && site->fabric.kind == FabricKind::hardware) {
    names.insert(names.end(), fabric_metric::kAll.begin(), fabric_metric::kAll.end());
  }
  return names;
}

bool Campaign::uses_baseline() const {
  const auto uses = [](const Expression& expression) {
    return std::ranges::any_of(expression.names(), [](const std::string& used) {
      return used.starts_with(kBaselinePrefix);
    });
  };
  return std::ranges::any_of(expectations, uses) ||
         (objective &&
          (uses(objective->score) || std::ranges::any_of(objective->constraints, uses)));
}

bool Campaign::simulates() const {
  return site && site->simulates_flows() && std::ranges::any_of(workloads, &Workload::has_flows);
}

bool Campaign::launches(const Workload& workload) const {
  return workload.is_launched() || (workload.has_flows() && site && !site->simulates_flows());
}

Strings Campaign::hosts_of(const Workload& workload) const {
  if (workload.has_flows() && !workload.pattern) return TrafficPlan{workload.groups}.hosts();
  return workload.hosts.value_or(site ? site->hosts : Strings());
}

Strings Campaign::test_hosts() const {
  if (site && !site->hosts.empty()) return site->hosts;  // workloads keep within them
  std::set<std::string> hosts;
  for (const Workload& workload : workloads) {
    if (workload.hosts) hosts.insert(workload.hosts->begin(), workload.hosts->end());
    for (const FlowGroup& group : workload.groups) {
      hosts.insert(group.from.begin(), group.from.end());
      hosts.insert(group.to.begin(), group.to.end());
    }
  }
  return {hosts.begin(), hosts.end()};
}

Location Campaign::place(const std::string& key) const {
  return find_in(places, key).value_or(Location{source});
}

SideFiles render_files(const Definition& definition, const Values& parameters) {
  const Lookup lookup = [&](const std::string& name) { return find_in(parameters, name); };
  SideFiles files;
  for (auto entry = definition.lower_bound(std::string(kTemplatePrefix));
       entry != definition.end() && entry->first.starts_with(kTemplatePrefix); ++entry) {
    files.push_back(
        {entry->first.substr(kTemplatePrefix.size()), Template(entry->second).render(lookup)});
  }
  return files;
}

Options opensm_options(const Values& parameters) {
  Options options;
  for (const auto& [name, value] : parameters) {
    if (name.starts_with(kOptionPrefix)) {
      options.push_back({name.substr(kOptionPrefix.size()), value.text});
    }
  }
  return options;
}

}  // namespace ibccsweep
