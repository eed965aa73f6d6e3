#include "workload/simulator.hpp"

#include "support/hash.hpp"
#include "support/number.hpp"
#include "workload/qos_options.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {
namespace {

Topology with_all_rates(Topology topology) {
  const LinkRate usual = topology.usual_rate();
  for (Node& node : topology.nodes) {
    for (Port& port : node.ports) port.rate = port.rate.value_or(usual);
  }
  return topology;
}

/// A campaign without an objective may be read for any of its figures.
bool judges_single_flows(const Goals& goals) {
  return !goals.objective || goals.uses([](const std::string& name) {
    return name.ends_with("min_gbps") || name.ends_with("fairness");
  });
}

}  // namespace

Simulator::Simulator(const Campaign& campaign)
    : campaign_(campaign),
      site_(campaign.required_site()),
      topology_(with_all_rates(*site_.fabric.topology)),
      hosts_(topology_, site_.ports),
      can_mark_(topology_.nodes.size(), true) {
  for (const std::size_t node : campaign.unmarking_switches(Assumptions())) can_mark_[node] = false;
}

std::shared_ptr<model::UnmarkedRun> Simulator::unmarked_run(const Circumstances& circumstances,
                                                            std::size_t flows) const {
  // A remembered run takes about 1 kB for each flow. At this limit, all are forgotten.
  constexpr std::size_t kMostFlows = 20'000;
  const std::scoped_lock lock(mutex_);
  if (const auto known = find_in(unmarked_runs_, circumstances)) return *known;
  auto fresh = std::make_shared<model::UnmarkedRun>();
  if (flows > kMostFlows) return fresh;
  remembered_flows_ += flows;
  if (remembered_flows_ > kMostFlows) {
    unmarked_runs_.clear();
    remembered_flows_ = flows;
  }
  return unmarked_runs_[circumstances] = fresh;
}

model::Load Simulator::load_of(const Workload& workload, const Lookup& placeholders,
                               const Routes& routes) const {
  const FabricMap map{topology_, [&] { return routes; }};
  model::Load load{plan_traffic(workload, site_, placeholders, map)};
  for (const std::string& host : load.plan.hosts()) {
    load.ports.push_back(hosts_.at(host));
    load.rails.push_back(hosts_.find(host));
  }
  return load;
}

SimulatedFlows Simulator::run(const std::string& foreground, const Conditions& conditions,
                              const std::function<void()>& poll) const {
  std::vector<const Workload*> workloads;
  for (const Workload& workload : campaign_.workloads) {
    if (workload.has_flows() && workload.foreground() == foreground) workloads.push_back(&workload);
  }
  return run(workloads, conditions, poll);
}

SimulatedFlows Simulator::run(const std::vector<const Workload*>& workloads,
                              const Conditions& conditions,
                              const std::function<void()>& poll) const {
  if (workloads.empty()) return {};
  const Values parameters = campaign_.sweep.parameters(conditions.axes);
  const Lookup placeholders = [&](const std::string& name) { return find_in(parameters, name); };
  const std::string& foreground = workloads.front()->foreground();
  Assumptions assumptions = site_.fabric.model;
  for (const Workload* workload : workloads) {
    if (!workload->alongside) assumptions = workload->model;
  }
  const HiddenDevices hidden = site_.fabric.hidden_devices.value_or(HiddenDevices());
  if (hidden.change) assumptions = hidden.change(assumptions);

  model::Simulated result{Strings(workloads.size())};
  try {
    poll();
    std::vector<model::Load> loads;
    for (const Workload* workload : workloads) {
      loads.push_back(load_of(*workload, placeholders, *conditions.routes));
    }
    const PortState off;
    const auto state_of = [&](PortRef port) -> const PortState& {
      const bool marks =
          hidden.switches_mark && (assumptions.all_switches_mark || can_mark_[port.node]);
      return marks || !topology_.nodes[port.node].is_switch() ? conditions.state_of(port) : off;
    };
    Circumstances circumstances{foreground,
                                {},
                                conditions.repeat,
                                conditions.routes,
                                service_levels_under(campaign_.sweep.base, conditions.options)};
    for (const auto& [name, value] : parameters) {
      if (name.starts_with(kVariablePrefix)) circumstances.variables.push_back(value.text);
    }
    const auto unmarked = [&](std::size_t step, std::size_t flows) {
      circumstances.step = step;
      return unmarked_run(circumstances, flows);
    };
    // Every point gets the same random numbers, so that chance does little to their ranking.
    result = model::simulate({{topology_, *conditions.routes, assumptions, circumstances.levels},
                              loads,
                              [&] { return campaign_.mechanism->imitation.simulate(state_of); },
                              mix(conditions.repeat, campaign_.schedule.search.seed),
                              judges_single_flows(campaign_.goals),
                              conditions.observe_ports,
                              unmarked,
                              hidden.noise,
                              to_unsigned(digest(conditions.trial + foreground), 16).value_or(0)},
                             poll);
  } catch (const Error& error) {
    result.failure = error.what();
  }
  SimulatedFlows all;
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    all[workloads[i]->name] = {std::move(result.reports[i]), result.failure, result.hops};
  }
  return all;
}

void Simulator::check(const Routes& routes) const {
  for (const Workload& workload : campaign_.workloads) {
    if (!workload.has_flows()) continue;
    try {
      const model::Load load = load_of(workload, nullptr, routes);
      for (std::size_t step = 0; step < load.plan.steps(); ++step) {
        for (const Flow& flow : load.plan.flows(step)) {
          (void)routes.path(topology_, load.ports[flow.from], load.ports[flow.to]);
          (void)routes.path(topology_, load.ports[flow.to], load.ports[flow.from]);
        }
      }
    } catch (const Error& error) {
      throw InputError(workload.where, error.what());
    }
  }
}

}  // namespace ibccsweep
