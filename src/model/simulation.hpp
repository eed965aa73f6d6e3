#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/congestion_control.hpp"
#include "model/inputs.hpp"
#include "model/unmarked_run.hpp"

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

/// Loads that run at the same time.
struct Scenario {
  Fabric fabric;
  std::span<const Load> loads;
  ControlFactory make_control;
  std::uint64_t seed = 1;
  bool awaits_slowest_flow = true;  ///< Otherwise only the totals and times of groups must settle.
  PortObserver observe_ports;       ///< may be null
  /// Given a step's number and its number of flows, this returns what the scenarios share that
  /// differ from this one only in their CC settings. It may be null.
  std::function<std::shared_ptr<UnmarkedRun>(std::size_t, std::size_t)> unmarked_run;
  /// Each group's figures are off by a random factor, whose standard deviation is this share.
  double noise = 0;
  std::uint64_t noise_seed = 0;
};

struct Simulated {
  Strings reports;         ///< for each load, in the format of real traffic
  std::string failure;     ///< empty unless the fabric deadlocked
  std::uint64_t hops = 0;  ///< The processor time is in proportion to this.
};

/// Any number of simulations may run side by side. `poll` may throw to stop one.
/// Throws Error if a flow has no route.
Simulated simulate(const Scenario& scenario, const std::function<void()>& poll);

}  // namespace ibccsweep::model
