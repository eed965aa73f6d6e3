#pragma once

#include <string>

#include "topology/topology.hpp"

namespace ibccsweep {

std::string to_text(const Topology& topology);

}  // namespace ibccsweep
