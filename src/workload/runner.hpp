#pragma once

#include "workload/running_workload.hpp"

namespace ibccsweep {

/// Runs `workload` to its end, under the load of those that are `alongside` it: they are up before
/// it starts, and stay up until it has ended. Adds to `notes` what is worth knowing but no failure.
/// No process is left afterwards, and every clean-up has run. Throws WorkloadFailure.
/// Returns for how long it ran, which is the least that the others were measured for.
Seconds run_workload(const Workload& workload, const WorkloadContext& context, Strings& notes);

}  // namespace ibccsweep
