#pragma once

#include "support/process/job_registry.hpp"
#include "sweep/checks/site_checks.hpp"
#include "workload/launch/launcher.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

/// Checks a campaign's flows against a routed subnet of `kind: hardware`.
class FlowChecks {
 public:
  FlowChecks(const Campaign& campaign, const MadPort& port, const PortRoles& roles);

  /// Whether each flow has its hosts and a route, and is on an SL that the routing allows.
  [[nodiscard]] Findings check_paths() const;

  /// Some routing engines avoid deadlock by giving each path an SL. Throws Error if the engine that
  /// `options` or else the base file names is one of them, and a flow would be on another SL.
  void require_path_levels(const Options& options, const Lookup& placeholders) const;

  /// Sends each workload's flows for a second, and on a real fabric sees that they cross it.
  [[nodiscard]] Findings send_short_flows(const Launcher& launcher, JobRegistry& jobs) const;

 private:
  /// One rail of a flow.
  struct Rail {
    Flow flow;
    const EndPort* from = nullptr;
    const EndPort* to = nullptr;
  };
  using PortsByRank = std::vector<std::vector<const EndPort*>>;

  /// The ports that each host of `plan` sends from, in the order of its rails.
  [[nodiscard]] PortsByRank ports_of(const TrafficPlan& plan) const;
  /// Returns every rail of every flow of one step.
  static std::vector<Rail> rails_of(const TrafficPlan& plan, std::size_t step,
                                    const PortsByRank& ports);
  void require_path_levels(const TrafficPlan& plan, const std::string& engine) const;
  [[nodiscard]] Finding send_short_flow(const Workload& workload, const Launcher& launcher,
                                        JobRegistry& jobs) const;

  const Campaign& campaign_;
  const MadPort& port_;
  const PortRoles& roles_;
  FabricMap map_;
};

}  // namespace ibccsweep
