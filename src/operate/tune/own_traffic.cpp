#include "operate/tune/own_traffic.hpp"

#include "operate/tune/scenario_length.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep::tuning {
namespace {

/// What the workload says of the devices counts, and the rest comes from `devices`.
Assumptions merged(const Assumptions& of_workload, const Assumptions& of_site,
                   Assumptions devices) {
  const auto take = [&](auto key) {
    if (of_workload.*key != of_site.*key) devices.*key = of_workload.*key;
  };
  take(&Assumptions::buffer_bytes);
  take(&Assumptions::mtu);
  take(&Assumptions::delay);
  take(&Assumptions::host_delay);
  take(&Assumptions::virtual_lanes);
  take(&Assumptions::receive_gbps);
  take(&Assumptions::routing);
  take(&Assumptions::threshold_scale);
  return devices;
}

}  // namespace

OwnTraffic::OwnTraffic(const Path& file, const Site& site, const Routes& routes,
                       const HostRoles& roles)
    : of_site_(site.fabric.model), link_(roles.link) {
  TrafficFile traffic = TrafficFile::load(file, site);
  workloads_ = std::move(traffic.workloads);
  const HostIndex index(*site.fabric.topology, site.ports);
  for (Workload& workload : workloads_) {
    if (workload.alongside && contains(traffic.commands, *workload.alongside)) {
      workload.alongside.reset();
    }
    const TrafficPlan plan = located(workload.where, [&] {
      return plan_traffic(workload, site, nullptr, {*site.fabric.topology, [&] { return routes; }});
    });
    workload.groups = plan.groups;
    for (const std::string& host : plan.hosts()) {
      if (contains(roles.storage_ports, index.at(host))) storage_names_.insert(host);
    }
  }
  if (!traffic.commands.empty()) {
    notes_.push_back(
        fmt::format("These workloads of {} are commands, which `tune` does not run: {}.",
                    file.string(), join_some(traffic.commands, 6)));
  }
}

void OwnTraffic::add_groups(const Workload& workload, unsigned storage_level,
                            Scenario& scenario) const {
  const auto are_servers = [&](const Strings& hosts) {
    return std::ranges::all_of(
        hosts, [&](const std::string& host) { return storage_names_.contains(host); });
  };
  for (FlowGroup group : workload.groups) {
    const std::string name = fmt::format("{}_{}", workload.name, group.name);
    const std::string description = fmt::format("{} in {}", group.name, workload.name);
    if (workload.alongside) group.name = name;
    if ((are_servers(group.from) || are_servers(group.to)) && group.shape.service_level == 0) {
      group.shape.service_level = storage_level;
      scenario.storage_groups.push_back(group.name);
    }
    scenario.measures.push_back({name, description, judged_metric(group), std::nullopt, true});
    if (group.shape.has_bulk() && group.shape.has_probe()) {
      scenario.measures.push_back(
          {name + "_latency", "a round trip of " + description, group.name + "_latency_us"});
    }
    scenario.flows.push_back(std::move(group));
  }
}

std::vector<Scenario> OwnTraffic::scenarios(const ScenarioBuilder::Devices& devices) const {
  std::vector<Scenario> scenarios;
  for (const Workload& foreground : workloads_) {
    if (foreground.alongside) continue;
    Scenario& scenario =
        scenarios.emplace_back(Scenario{.name = foreground.name,
                                        .model = merged(foreground.model, of_site_, devices.model),
                                        .origin = Scenario::Origin::traffic_file});
    add_groups(foreground, devices.storage_level, scenario);
    for (const Workload& other : workloads_) {
      if (other.alongside == foreground.name) add_groups(other, devices.storage_level, scenario);
    }
    const auto scaled = scale_down(scenario, link_, devices.slowness);
    for (const FlowGroup& flows : scenario.flows) {
      if (!scaled.contains(flows.name)) continue;
      std::ranges::find(scenario.measures, judged_metric(flows), &Measure::metric)->description +=
          fmt::format(
              " (scaled down to {} KiB{})", grouped(flows.shape.message_bytes >> 10),
              flows.shape.pause ? ", and rests of " + format_duration(*flows.shape.pause) : "");
    }
  }
  return scenarios;
}

std::set<unsigned> OwnTraffic::levels() const {
  std::set<unsigned> levels;
  for (const Workload& workload : workloads_) {
    for (const FlowGroup& group : workload.groups) levels.insert(group.shape.service_level);
  }
  return levels;
}

}  // namespace ibccsweep::tuning
