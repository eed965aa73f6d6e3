#pragma once

#include <string>

#include "run/roster.hpp"

namespace ibccsweep {

/// Which switches, ports and SLs a run will change, and how: for the user to agree to.
std::string announce_changes(const Campaign& campaign, const Roster& roster,
                             const LocalPort& local);

}  // namespace ibccsweep
