#pragma once

#include "results/analysis/selection.hpp"

namespace ibccsweep {

struct OverviewStyle {
  bool each_trial = false;  ///< or else the repeats of a point share a row, with their means
  std::optional<std::size_t> width;
};

/// The table of `list`: the exported rows without what would only crowd a terminal.
std::string overview(const Results& results, const Selection& selection,
                     const OverviewStyle& style);

}  // namespace ibccsweep
