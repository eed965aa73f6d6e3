#pragma once

#include <map>
#include <string_view>

namespace ibccsweep {

using Assets = std::map<std::string_view, std::string_view>;

/// The files that were built into the program: configs/, experiments/ and templates/ by their
/// paths, and `chart.js`.
const Assets& assets();

}  // namespace ibccsweep
