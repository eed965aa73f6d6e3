#pragma once

#include "workload/context.hpp"
#include "workload/flows/plan.hpp"

// From a workload, as a campaign has it, to the commands that carry it out.
namespace ibccsweep {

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

/// Writing to the descriptors `output` and `errors`. Throws Error.
std::vector<Command> commands_for(const Workload& workload, const WorkloadContext& context,
                                  int output, int errors);
Command cleanup_for(const Workload& workload, const WorkloadContext& context);

}  // namespace ibccsweep
