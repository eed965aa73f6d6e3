#pragma once

#include "topology/topology.hpp"

namespace ibccsweep {

/// Whether the link at a switch's port has lost lanes or speed, as far as the other links of that
/// switch tell. Each half of a split port has two lanes by design, and has lost none.
bool is_degraded(const Topology& topology, PortRef end);

}  // namespace ibccsweep
