#include "workload/simulator.hpp"

#include "support/hash.hpp"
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

}  // namespace

Simulator::Simulator(const Campaign& campaign)
    : campaign_(campaign),
      site_(campaign.required_site()),
      topology_(with_all_rates(*site_.fabric.topology)),
      hosts_(topology_, site_.ports) {}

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
  const Values parameters = campaign_.sweep.parameters(conditions.axes);
  const Lookup placeholders = [&](const std::string& name) { return find_in(parameters, name); };
  std::vector<const Workload*> workloads;
  const Assumptions* assumptions = &site_.fabric.model;
  for (const Workload& workload : campaign_.workloads) {
    if (!workload.has_flows() || workload.foreground() != foreground) continue;
    workloads.push_back(&workload);
    if (!workload.alongside) assumptions = &workload.model;
  }

  model::Simulated result{Strings(workloads.size())};
  try {
    poll();
    std::vector<model::Load> loads;
    for (const Workload* workload : workloads) {
      loads.push_back(load_of(*workload, placeholders, *conditions.routes));
    }
    std::vector<bool> can_mark(topology_.nodes.size(), true);
    for (const std::size_t node : campaign_.unmarking_switches(*assumptions)) {
      can_mark[node] = false;
    }
    const PortState off;
    const auto state_of = [&](PortRef port) -> const PortState& {
      return can_mark[port.node] ? conditions.state_of(port) : off;
    };
    // Every point gets the same random numbers, so that chance does little to their ranking.
    result = model::simulate(
        {topology_, *conditions.routes, loads,
         [&] { return campaign_.mechanism->imitation.simulate(state_of); }, *assumptions,
         mix(conditions.repeat, campaign_.schedule.search.seed), conditions.observe_ports},
        poll);
  } catch (const Error& error) {
    result.failure = error.what();
  }
  SimulatedFlows all;
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    all[workloads[i]->name] = {std::move(result.reports[i]), result.failure};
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
        }
      }
    } catch (const Error& error) {
      throw InputError(workload.where, error.what());
    }
  }
}

}  // namespace ibccsweep
