#pragma once

#include <string>

#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// Which switches, ports and SLs a run will change, and how: for the user to agree to.
std::string announce_changes(const Campaign& campaign, const PortRoles& roles,
                             const LocalPort& local);

}  // namespace ibccsweep
