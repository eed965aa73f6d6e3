#include "campaign/campaign.hpp"

#include <set>

namespace ibccsweep {

const Site& Campaign::required_site() const {
  if (site) return *site;
  throw InputError(Location{source},
                   "the campaign names no site; add site: FILE, or pass --site FILE");
}

Lookup Campaign::sample_placeholders() const {
  Values values = sweep.parameters(sweep.space.at(0));
  for (const char* counter : {"point", "trial", "repeat"}) values.emplace(counter, Value::of(1));
  values.emplace("campaign_dir", Value::word(directory()));
  return [values = std::move(values)](const std::string& key) { return find_in(values, key); };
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
  return find_in(places, key).value_or(sweep.place(key));
}

Setup Campaign::setup(const Slot& slot) const {
  const Values parameters = sweep.parameters(slot.axes);
  const auto with = [&](CcConfig cc) {
    return Setup::of(std::move(cc), parameters, render_files(definition, parameters));
  };
  if (!slot.baseline) return with(mechanism->configure(parameters, sweep.basis));

  Setup baseline =
      with(slot.baseline == Baseline::cc_off ? mechanism->configure_off()
                                             : CcConfig{mechanism->site_options(sweep.base)});
  mechanism->strip_for_baseline(sweep, baseline);
  return baseline;
}

SideFiles Campaign::side_files() const {
  return setup({.point = 0, .axes = sweep.space.at(0)}).files();
}

const PortProtocol* Campaign::protocol() const {
  return !site || site->subnet_manager.read_back == ReadBackMethod::mads ? mechanism->protocol()
                                                                         : nullptr;
}

bool Campaign::is_verifiable() const {
  return !site_templates.verify.empty() ||
         (mechanism->can_read_back() &&
          (!site || site->subnet_manager.read_back != ReadBackMethod::none));
}

std::optional<Seconds> Campaign::length_of(const Workload& workload) const {
  if (workload.has_flows() && simulates()) return workload.model.window;
  return workload.length(site ? &*site : nullptr);
}

}  // namespace ibccsweep
