#pragma once

#include "results/index/results.hpp"
#include "sweep/search/grid.hpp"

// These functions check whether a campaign is still the one that a results directory was made with.
namespace ibccsweep {

/// Gives `campaign` the point numbers of `stored`. Throws InputError if the campaign has
/// changed, unless `extend` is set and every change only adds to the results.
void continue_from(const Run& stored, bool extend, Campaign& campaign);

/// Throws InputError if another version of the packet model made the results.
void require_same_model(const Results& results);

/// Throws InputError if `where` no longer admits a point that has been measured.
void require_admitted(const Results& results, const Grid& grid);

/// The definition of `stored`, with the way of reading output that `campaign` has. Throws
/// InputError if the campaign also differs in what was run.
Definition reinterpreted(const Run& stored, const Campaign& campaign);

/// Describes each difference that keeps two runs from being merged.
Strings differences_between(const Run& first, const Run& second);

/// The record of a run of `campaign`, with `facts` and those of this moment.
Run describe_run(const Campaign& campaign, std::uint64_t planned_trials, Facts facts);

}  // namespace ibccsweep
