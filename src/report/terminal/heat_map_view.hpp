#pragma once

#include "results/analysis/heat_map.hpp"

namespace ibccsweep {

/// Neighbouring values of X share a column where not all fit.
std::string draw(const HeatMap& map, std::optional<std::size_t> width, bool colour);

}  // namespace ibccsweep
