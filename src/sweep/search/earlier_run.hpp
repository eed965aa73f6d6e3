#pragma once

#include <cstdint>
#include <vector>

#include "results/index/results.hpp"
#include "sweep/search/search_strategy.hpp"

namespace ibccsweep {

/// Returns the points of `campaign` that match the `count` feasible points of `other` with the best
/// mean score. Throws InputError if `other` has no scores, or one of those has no match.
std::vector<std::uint64_t> leading_points(const Results& other, std::size_t count,
                                          const Campaign& campaign);

/// What `other` found, for a search of `campaign` to start from. Throws InputError.
std::vector<Hint> hints_from(const Results& other, const Campaign& campaign);

}  // namespace ibccsweep
