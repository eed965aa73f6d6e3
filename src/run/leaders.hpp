#pragma once

#include <cstdint>
#include <vector>

#include "index/results.hpp"

namespace ibccsweep {

/// The points of `campaign` that have the values of the `count` best in `other`, by mean score.
/// Throws InputError if `other` has no scores, or one of those has no counterpart.
std::vector<std::uint64_t> leading_points(const Results& other, std::size_t count,
                                          const Campaign& campaign);

}  // namespace ibccsweep
