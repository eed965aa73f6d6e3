#pragma once

#include "results/index/results.hpp"
#include "sweep/search/grid.hpp"

// Whether a campaign is still the one that a results directory was made with.
namespace ibccsweep {

/// Gives `campaign` the point numbers of `stored`. Throws InputError, with what changed, unless
/// nothing did or `extend` is set and can take it.
void continue_from(const Run& stored, bool extend, Campaign& campaign);

/// Throws InputError if `where` no longer admits a point that has been measured.
void require_admitted(const Results& results, const Grid& grid);

/// The definition of `stored`, with the way of reading output that `campaign` has. Throws
/// InputError if the campaign also differs in what was run.
Definition reinterpreted(const Run& stored, const Campaign& campaign);

/// What keeps two runs from being parts of one whole.
Strings differences_between(const Run& first, const Run& second);

/// The record of a run of `campaign`, with `facts` and those of this moment.
Run describe_run(const Campaign& campaign, std::uint64_t planned_trials, Facts facts);

}  // namespace ibccsweep
