#pragma once

#include <functional>

#include "campaign/campaign.hpp"
#include "support/process/cleanup_note.hpp"
#include "support/process/job_registry.hpp"
#include "workload/simulator.hpp"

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

}  // namespace ibccsweep
