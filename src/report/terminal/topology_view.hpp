#pragma once

#include <map>
#include <string>

#include "topology/topology.hpp"

namespace ibccsweep {

/// Links by rate, such as `4xEDR` or `unknown`.
std::map<std::string, std::size_t> count_rates(const Topology& topology);

std::string to_text(const Topology& topology);

}  // namespace ibccsweep
