#pragma once

#include <functional>

#include "campaign/campaign.hpp"
#include "support/process/cleanup_note.hpp"
#include "support/process/job_registry.hpp"
#include "workload/flows/plan.hpp"
#include "workload/simulator.hpp"

// These functions turn a workload of a campaign into the commands that carry it out.
namespace ibccsweep {

/// What flows need to know of a fabric. Reading routes takes time, so it is done on demand.
struct FabricMap {
  const Topology& topology;
  std::function<Routes()> routes;
  /// Whether its port GUIDs are those of the machines that send.
  bool is_real = false;
};

/// Where, and with what, a trial's workloads run.
struct WorkloadContext {
  const Campaign& campaign;
  Path directory;
  Lookup placeholders;
  EnvironmentChanges attachment;  ///< leads a local command to an emulated fabric
  FabricMap map;
  /// What the packet model makes of a workload's flows. Null where they are real.
  std::function<const SimulatedWorkload&(const Workload&)> simulate;
  const Launcher& launcher;
  JobRegistry& jobs;
  const CleanupNote& cleanup_note;
};

/// What each rank of a background command writes to standard error as it starts.
inline constexpr std::string_view kStartedLine = "ibccsweep: this rank has started";

Strings render(const Arguments& arguments, const Lookup& placeholders);

/// The site's user, modules and environment, with no command yet.
Task site_task(const Campaign& campaign, const Lookup& placeholders);
/// The same with the workload's own user and environment.
Task workload_task(const Workload& workload, const Campaign& campaign, const Lookup& placeholders);

/// The program that sends the site's flows.
std::string traffic_program(const Campaign& campaign, const Lookup& placeholders);

/// The workload's flows at one point. Throws InputError if a victim cannot be placed.
TrafficPlan plan_traffic(const Workload& workload, const Site& site, const Lookup& placeholders,
                         const FabricMap& map);

/// The commands that send `plan` as `workload` would, outside any trial. Throws Error.
std::vector<Command> commands_for(const TrafficPlan& plan, const Workload& workload,
                                  const Campaign& campaign, const FabricMap& map,
                                  const Launcher& launcher);

/// Returns a trial's commands, which write to the descriptors `output` and `errors`. Throws Error.
std::vector<Command> commands_for(const Workload& workload, const WorkloadContext& context,
                                  int output, int errors);
Command cleanup_for(const Workload& workload, const WorkloadContext& context);

}  // namespace ibccsweep
