#pragma once

#include <map>

#include "topology/topology.hpp"

namespace ibccsweep {

/// Whether the link at a switch's port has lost lanes or speed, as far as the other links of that
/// switch tell. Each half of a split port has two lanes by design, and has lost none.
bool is_degraded(const Topology& topology, PortRef end);

/// Counts the links of each rate, such as `4xEDR` or `unknown`.
std::map<std::string, std::size_t> count_rates(const Topology& topology);

}  // namespace ibccsweep
