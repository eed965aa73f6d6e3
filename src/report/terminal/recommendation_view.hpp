#pragma once

#include <string>

#include "results/analysis/recommendation.hpp"

namespace ibccsweep {

/// The verdict, each scenario before and after, and the next command.
std::string to_text(const Recommendation& answer, std::size_t width);

}  // namespace ibccsweep
