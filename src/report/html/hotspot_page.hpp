#pragma once

#include <string>

#include "results/analysis/congestion.hpp"

namespace ibccsweep {

/// A page with a picture of each congestion tree. It has no script, and needs no other file.
std::string to_html(const HotspotReport& report);

}  // namespace ibccsweep
