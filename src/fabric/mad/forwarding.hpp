#pragma once

#include "fabric/mad/subnet.hpp"
#include "topology/routes.hpp"

namespace ibccsweep {

/// Asks every switch for its forwarding table. Throws Error if one does not answer.
Routes read_routes(const MadPort& port, const Subnet& subnet);

}  // namespace ibccsweep
