#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

/// A test case for each trial, and for each of its expectations.
std::string to_junit(const Results& results);

/// The timeline, for the Jedule viewer.
std::string to_jedule(const Results& results);

}  // namespace ibccsweep
