#pragma once

#include "results/index/index.hpp"

namespace ibccsweep {

/// Recomputes every trial's metrics, score and expectations from its stored output, by the rules
/// that `campaign` has now. Changes nothing if it throws.
void reparse(Index& index, const Campaign& campaign);

/// Scores the trials again if a baseline that they are compared with came only after them.
void catch_up_with_baselines(Index& index, const Campaign& campaign);

}  // namespace ibccsweep
