#pragma once

#include "results/analysis/comparison.hpp"

namespace ibccsweep {

std::string to_text(const Comparison& comparison);

}  // namespace ibccsweep
