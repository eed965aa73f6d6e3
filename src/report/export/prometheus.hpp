#pragma once

#include <string>

#include "results/analysis/inspection.hpp"

namespace ibccsweep {

/// For node_exporter's textfile collector. However large the fabric, it names at most 20 ports.
std::string to_prometheus(const Inspection& found, WallTime now);

}  // namespace ibccsweep
