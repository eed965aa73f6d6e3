#pragma once

#include "support/process/job_registry.hpp"
#include "sweep/checks/site_checks.hpp"
#include "workload/launch/launcher.hpp"

// Whether a campaign's jobs start, found out before the fabric is touched.
namespace ibccsweep {

/// Starts a trivial job wherever each launched workload will run, with its user, modules and
/// environment, and looks at the limit on locked memory that the job gets.
Findings check_launches(const Campaign& campaign, const Launcher& launcher, JobRegistry& jobs);

/// Judges the lines that the hosts of such a job have written. `needed` is the memory that the
/// workload must be able to lock, in bytes, and `advised` what it should be able to.
Finding judge_memlock(std::string_view output, const std::string& workload, std::uint64_t needed,
                      std::uint64_t advised);

}  // namespace ibccsweep
