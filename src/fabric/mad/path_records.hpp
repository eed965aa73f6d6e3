#pragma once

#include <optional>

#include "fabric/mad/mad_port.hpp"

namespace ibccsweep {

/// Asks the subnet manager at `master` for the path between two ports.
Request path_query(Lid master, Lid from, Lid to);

/// Asks our own port where the master subnet manager is.
Lid lid_of_master(const MadPort& port);

/// The SL that the subnet manager at `master` gives to the path between each pair of ports.
/// Nothing where it knows no path.
std::vector<std::optional<unsigned>> path_service_levels(
    const MadPort& port, Lid master, std::span<const std::pair<Lid, Lid>> pairs);

}  // namespace ibccsweep
