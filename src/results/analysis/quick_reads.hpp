#pragma once

#include "results/analysis/selection.hpp"

// What each view needs of a results directory. It gives the same answer from these as from
// `read_results`, but the trials that it does not show may be outlines: see `read_in_outline`.
namespace ibccsweep {

/// For `overview` and `select_trials` with this selection.
Results read_for_list(const Path& directory, const Selection& selection);

/// For `Best` with up to `most_rows` rows.
Results read_for_best(const Path& directory, std::size_t most_rows);

/// For `RunStatus`.
Results read_for_status(const Path& directory);

}  // namespace ibccsweep
