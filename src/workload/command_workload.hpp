#pragma once

#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "process/cleanup_note.hpp"
#include "process/ledger.hpp"

namespace ibccsweep {

/// Where, and with what, a trial's commands run.
struct Stage {
  Path directory;
  Lookup placeholders;
  EnvironmentChanges attachment;  ///< leads a local command to an emulated fabric
  Ledger& ledger;
  const CleanupNote& cleanup_note;
};

struct WorkloadFailure {
  bool timed_out = false;
  std::string reason;
};

Strings render(const Arguments& arguments, const Lookup& placeholders);

struct WorkloadOutcome {
  std::optional<WorkloadFailure> failure;
  std::optional<WorkloadFailure> cleanup_failure;  ///< which takes nothing from the measurement
};

/// Runs the workload's command, and then its clean-up however the command ended. Their output goes
/// to `<name>.out`, `<name>.err` and `<name>.cleanup`. No process of theirs is left afterwards.
WorkloadOutcome run_workload(const Workload& workload, const Campaign& campaign,
                             const Stage& stage);

}  // namespace ibccsweep
