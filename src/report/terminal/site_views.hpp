#pragma once

#include <string>

#include "results/analysis/congestion.hpp"
#include "results/analysis/inspection.hpp"

namespace ibccsweep {

std::string to_text(const Inspection& found, std::size_t width);
std::string to_text(const HotspotReport& report, std::size_t width);

}  // namespace ibccsweep
