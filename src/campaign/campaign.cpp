#include "campaign/campaign.hpp"

#include <set>

#include "topology/generation.hpp"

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
    std::ranges::move(workload.metric_names(simulates()), std::back_inserter(names));
  }
  if (site && site->fabric.is_attached()) {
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
  std::set<std::string> hosts;
  for (const Workload& workload : workloads) {
    if (workload.hosts) hosts.insert(workload.hosts->begin(), workload.hosts->end());
    for (const FlowGroup& group : workload.groups) {
      hosts.insert(group.from.begin(), group.from.end());
      hosts.insert(group.to.begin(), group.to.end());
    }
  }
  if (!site || site->hosts.empty()) return {hosts.begin(), hosts.end()};
  Strings all = site->hosts;
  std::ranges::copy_if(site->storage, std::back_inserter(all), [&](const std::string& server) {
    return hosts.contains(server) && !contains(site->hosts, server);
  });
  return all;
}

Location Campaign::place(const std::string& key) const {
  return find_in(places, key).value_or(sweep.place(key));
}

Setup Campaign::setup(const Slot& slot) const {
  const Values parameters = sweep.parameters(slot.axes);
  const auto with = [&](CcConfig cc) {
    return Setup::of(std::move(cc), parameters, render_files(definition, parameters));
  };
  if (!slot.baseline) return with(mechanism->writer.configure(parameters, sweep.basis));

  Setup baseline =
      with(slot.baseline == Baseline::cc_off ? mechanism->writer.configure_off()
                                             : CcConfig{mechanism->site_options(sweep.base)});
  mechanism->rules.strip_for_baseline(sweep, baseline);
  return baseline;
}

SideFiles Campaign::side_files() const {
  return setup({.point = 0, .axes = sweep.space.at(0)}).files();
}

const PortProtocol* Campaign::protocol() const {
  return !site || site->subnet_manager.read_back == ReadBackMethod::mads ? mechanism->protocol
                                                                         : nullptr;
}

std::vector<Gap> Campaign::gaps() const {
  const CcConfig first = setup({.point = 0, .axes = sweep.space.at(0)}).cc;
  std::vector<Gap> found = first.expected.value_or(ExpectedState()).gaps;
  if (!contains(schedule.baselines, Baseline::current)) return found;
  const CcConfig current = mechanism->writer.configure_as(sweep.base, sweep.basis);
  for (const ExpectedState held = current.expected.value_or(ExpectedState());
       const Gap& gap : held.gaps) {
    if (std::ranges::count(found, gap.sentence, &Gap::sentence) == 0) found.push_back(gap);
  }
  return found;
}

std::vector<std::size_t> Campaign::unmarking_switches(const Assumptions& model) const {
  if (model.all_switches_mark) return {};
  return switches_that_cannot_mark(*required_site().fabric.topology, mechanism->generation);
}

bool Campaign::has_unmarking_switches() const {
  return simulates() && std::ranges::any_of(workloads, [&](const Workload& workload) {
           return workload.has_flows() && !unmarking_switches(workload.model).empty();
         });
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
