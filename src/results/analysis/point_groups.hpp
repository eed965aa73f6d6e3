#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

/// The trials of one point or baseline, which share a row of `list`.
using PointGroup = std::vector<const Trial*>;

/// Those of `trials` that are the last attempt at their slot, by point. The groups are in the order
/// in which they first came up.
std::vector<PointGroup> group_by_point(const Results& results,
                                       const std::vector<const Trial*>& trials);

/// The `count` groups with the best mean score, the best first. Feasible ones come before others.
std::vector<PointGroup> best_groups(std::vector<PointGroup> groups, Direction direction,
                                    std::size_t count);

}  // namespace ibccsweep
