#pragma once

#include "results/analysis/comparison.hpp"
#include "results/analysis/heat_map.hpp"
#include "results/analysis/point_trials.hpp"
#include "results/analysis/run_status.hpp"
#include "results/analysis/selection.hpp"

// These functions give what `list`, `show`, `status` and `compare` print for people.
namespace ibccsweep {

struct OverviewStyle {
  bool each_trial = false;  ///< If false, the repeats of a point share a row with their means.
  std::optional<std::size_t> width;
};

/// Returns the exported rows, without the columns that would only crowd a terminal.
std::string overview(const Results& results, const Selection& selection,
                     const OverviewStyle& style);
/// Neighbouring values of X share a column if they do not all fit into `width`.
std::string draw(const HeatMap& map, std::optional<std::size_t> width, bool colour);
std::string to_text(const PointView& view);
std::string to_text(const RunStatus& view, std::size_t width);
std::string to_text(const Comparison& comparison);

}  // namespace ibccsweep
