#pragma once

#include "campaign/campaign.hpp"
#include "support/process/job_registry.hpp"
#include "sweep/checks/site_checks.hpp"
#include "workload/launch/launcher.hpp"

namespace ibccsweep {

/// Throws InputError for a valid campaign that this machine cannot run. It needs no fabric: to find
/// a program missing in the first trial, or in the restore, would be too late.
void require_runnable(const Campaign& campaign);

/// Whether the fabric is emulated, and the emulator sets its ports in place of NVIDIA's OpenSM.
bool uses_stand_in(const Campaign& campaign);

/// Why the campaign cannot be run with the OpenSM of this machine, if it cannot.
std::optional<std::string> dialect_conflict(const Campaign& campaign);

/// The site's `verify`, with a relative path taken from the site's directory.
Strings verify_command(const Campaign& campaign, const Lookup& placeholders);

// These functions find out whether a campaign's jobs start, before the fabric is touched.

/// Starts a trivial job wherever each launched workload will run, with its user, modules and
/// environment, and looks at the limit on locked memory that the job gets.
Findings check_launches(const Campaign& campaign, const Launcher& launcher, JobRegistry& jobs);

/// Judges the lines that the hosts of such a job have written. `needed` is the memory that the
/// workload must be able to lock, in bytes, and `advised` what it should be able to.
Finding judge_memlock(std::string_view output, const std::string& workload, std::uint64_t needed,
                      std::uint64_t advised);

}  // namespace ibccsweep
