#pragma once

#include "results/analysis/selection.hpp"
#include "results/analysis/standings.hpp"

// What each view needs of a results directory. It gives the same answer from these as from
// `read_results`, but the trials that it does not show may be outlines: see `read_in_outline`.
namespace ibccsweep {

/// For `overview` and `select_trials` with this selection.
Results read_for_list(const Path& directory, const Selection& selection);

/// The standings point into the results' vectors, so the two may be moved but not copied.
struct RankedResults {
  Results results;
  Standings standings;
};

/// For `Best` with up to `most_rows` rows.
RankedResults read_for_best(const Path& directory, std::size_t most_rows);

/// For `RunStatus`.
Results read_for_status(const Path& directory);

}  // namespace ibccsweep
