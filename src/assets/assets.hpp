#pragma once

#include <string_view>

namespace ibccsweep {

/// A file that was built into the program: one of templates/ by its path there, or `chart.js`.
/// Throws std::out_of_range.
std::string_view asset(std::string_view name);

}  // namespace ibccsweep
