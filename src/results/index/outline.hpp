#pragma once

#include <functional>

#include "results/index/results.hpp"

namespace ibccsweep {

/// Picks, from results in outline, the trials that a view will show.
using TrialChooser = std::function<std::vector<const Trial*>(const Results& outline)>;

/// Like `read_results`, in a fraction of the time and memory, for a view that ranks or counts all
/// trials and shows a few.
///
/// These trials are whole: those that `choose` returns, baselines, and the first to have each
/// metric. Any other is an outline, with its number, run, slot, status, fabric, `verified`,
/// `completed` and score. It also tells rightly whether it passed, is unsettled or has violations,
/// but not why. Its slot has no axes if the run's space gives them for its point. Without
/// `choose`, all trials are whole. What `choose` saw keeps its address in the result.
Results read_in_outline(const Path& directory, const TrialChooser& choose);

}  // namespace ibccsweep
