#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/measurement.hpp"
#include "model/network.hpp"
#include "topology/routes.hpp"

namespace ibccsweep::model {

/// A workload's flows, on the ports of a topology.
struct Load {
  TrafficPlan plan;            ///< its times are not used
  std::vector<PortRef> ports;  ///< for each of the plan's hosts
  std::vector<std::vector<PortRef>>
      rails;  ///< all of each one's ports; empty if no flow needs them
};

/// Gets what each port that the flows use has done within the first window's length.
using PortObserver = std::function<void(const std::map<PortRef, PortLoad>&)>;

/// Loads that run at the same time. Every cable of the topology must have a rate.
struct Scenario {
  const Topology& topology;
  const Routes& routes;
  std::span<const Load> loads;
  ControlFactory make_control;
  const Assumptions& assumptions;
  std::uint64_t seed = 1;
  PortObserver observe_ports;  ///< may be null
};

struct Simulated {
  Strings reports;      ///< for each load, in the format of real traffic
  std::string failure;  ///< empty unless the fabric deadlocked
};

/// Simulations share no state, so any number may run side by side. `poll` may throw to stop one.
/// Throws Error if a flow has no route.
Simulated simulate(const Scenario& scenario, const std::function<void()>& poll);

}  // namespace ibccsweep::model
