#pragma once

#include <string>

#include "sweep/search/run_plan.hpp"

namespace ibccsweep {

std::string to_text(const Plan& plan);

}  // namespace ibccsweep
