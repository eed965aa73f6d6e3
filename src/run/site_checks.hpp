#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fabric/managers.hpp"
#include "fabric/snapshot.hpp"
#include "run/roster.hpp"

// Whether a site is fit for a run. `doctor` prints these findings, and `run` stops at a failure.
namespace ibccsweep {

enum class Verdict : std::uint8_t { ok, warning, failure };

inline constexpr Choices<Verdict, 3> kVerdicts{{"ok", "warning", "failed"}};

struct Finding {
  std::string check;
  Verdict verdict = Verdict::ok;
  std::string text;  ///< for a failure, with what to do about it
};

using Findings = std::vector<Finding>;

Findings check_rehearsal(const Site& site);
Findings check_managers(const Site& site, const LocalPort& local,
                        const std::vector<Manager>& managers);
Findings check_hosts(const Campaign& campaign, const Roster& roster);
Findings check_cc_support(const Campaign& campaign, const Roster& roster,
                          const FabricSnapshot& snapshot);

/// Logs the warnings, and throws InputError with all the failures.
void require(const Findings& findings);

}  // namespace ibccsweep
