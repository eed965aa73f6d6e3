#pragma once

#include <map>
#include <mutex>
#include <string>

#include "campaign/campaign.hpp"
#include "model/simulation.hpp"

namespace ibccsweep {

struct SimulatedWorkload {
  std::string report;
  std::string failure;     ///< empty if all went well
  std::uint64_t hops = 0;  ///< of all the workloads that ran together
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
    Options options;  ///< the options besides CC that the trial changes in the base file
    model::PortObserver observe_ports;
    std::string trial;  ///< Hidden devices give the same noise to trials of the same name.
  };

  explicit Simulator(const Campaign& campaign);

  /// The site's, with a rate on every cable.
  [[nodiscard]] const Topology& topology() const { return topology_; }

  /// The flows of the workload `foreground`, together with those that run alongside it.
  [[nodiscard]] SimulatedFlows run(const std::string& foreground, const Conditions& conditions,
                                   const std::function<void()>& poll) const;

  /// The same for workloads that need not be the campaign's. Only equal ones may share a name.
  [[nodiscard]] SimulatedFlows run(const std::vector<const Workload*>& workloads,
                                   const Conditions& conditions,
                                   const std::function<void()>& poll) const;

  /// Throws InputError if a flow has no route, or a victim no place.
  void check(const Routes& routes) const;

 private:
  [[nodiscard]] model::Load load_of(const Workload& workload, const Lookup& placeholders,
                                    const Routes& routes) const;

  /// All that a simulation depends on, apart from the CC settings.
  struct Circumstances {
    std::string foreground;
    Strings variables;
    unsigned repeat = 1;
    std::shared_ptr<const Routes> routes;
    model::ServiceLevels levels;
    std::size_t step = 0;

    auto operator<=>(const Circumstances&) const = default;
  };

  [[nodiscard]] std::shared_ptr<model::UnmarkedRun> unmarked_run(const Circumstances& circumstances,
                                                                 std::size_t flows) const;

  const Campaign& campaign_;
  const Site& site_;
  Topology topology_;
  HostIndex hosts_;
  std::vector<bool> can_mark_;  ///< by node, unless the model assumes that all switches mark

  mutable std::mutex mutex_;
  mutable std::map<Circumstances, std::shared_ptr<model::UnmarkedRun>> unmarked_runs_;
  mutable std::size_t remembered_flows_ = 0;
};

}  // namespace ibccsweep
