#pragma once

#include <map>
#include <span>

#include "workload/flows/plan.hpp"

// How an MPI library is asked to send the groups of a plan. MPI itself has no notion of an SL, a
// rail or a queue pair, but its libraries take one setting of each for the whole process.
namespace ibccsweep {

/// The environment variables to set before the library starts.
std::map<std::string, std::string> library_variables(std::span<const FlowGroup> groups);

/// Names the groups that get more rails or queue pairs than they ask for, because another does.
Strings library_warnings(std::span<const FlowGroup> groups);

/// Whether the collective at `index` is all that its hosts do, so that it can use blocking calls.
bool may_block(const TrafficPlan& plan, std::size_t index);

}  // namespace ibccsweep
