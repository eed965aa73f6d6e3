#pragma once

#include <map>
#include <string>

#include "campaign/campaign.hpp"
#include "model/simulation.hpp"

namespace ibccsweep {

struct SimulatedWorkload {
  std::string report;
  std::string failure;  ///< empty if all went well
};

/// By workload.
using SimulatedFlows = std::map<std::string, SimulatedWorkload>;

/// Puts a campaign's flows through the packet model. Any thread may use it.
class Simulator {
 public:
  /// What differs between trials.
  struct Conditions {
    Values axes;
    unsigned repeat = 1;
    std::shared_ptr<const Routes> routes;
    Imitation::StateOf state_of;
    model::PortObserver observe_ports;
  };

  explicit Simulator(const Campaign& campaign);

  /// The site's, with a rate on every cable.
  [[nodiscard]] const Topology& topology() const { return topology_; }

  /// The flows of the workload `foreground`, together with those that run alongside it.
  [[nodiscard]] SimulatedFlows run(const std::string& foreground, const Conditions& conditions,
                                   const std::function<void()>& poll) const;

  /// Throws InputError if a flow has no route, or a victim no place.
  void check(const Routes& routes) const;

 private:
  [[nodiscard]] model::Load load_of(const Workload& workload, const Lookup& placeholders,
                                    const Routes& routes) const;

  const Campaign& campaign_;
  const Site& site_;
  Topology topology_;
  HostIndex hosts_;
};

}  // namespace ibccsweep
