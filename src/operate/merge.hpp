#pragma once

#include <vector>

#include "results/index/results.hpp"

namespace ibccsweep {

/// Joins results of one campaign in the new directory `destination`, which appears whole or not at
/// all. The sources stay as they are. Throws InputError if they are of different campaigns.
Results merge(const std::vector<Path>& sources, const Path& destination);

}  // namespace ibccsweep
