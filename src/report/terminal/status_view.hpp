#pragma once

#include "results/analysis/run_status.hpp"

namespace ibccsweep {

/// Lines of at most `width`.
std::string to_text(const RunStatus& view, std::size_t width);

}  // namespace ibccsweep
