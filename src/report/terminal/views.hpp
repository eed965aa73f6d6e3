#pragma once

#include <string>

#include "report/wording.hpp"
#include "results/analysis/comparison.hpp"
#include "results/analysis/heat_map.hpp"
#include "results/analysis/inspection.hpp"
#include "results/analysis/point_setup.hpp"
#include "results/analysis/recommendation.hpp"
#include "results/analysis/run_status.hpp"
#include "results/analysis/selection.hpp"
#include "sweep/search/run_plan.hpp"
#include "topology/topology.hpp"

// What the commands print for people.

namespace ibccsweep {

struct HotspotReport;

/// Returns the exported rows, without the columns that would only crowd a terminal. Unless
/// `each_trial` is set, the repeats of a point share a row with their means.
std::string overview(const Results& results, const Selection& selection, bool each_trial,
                     std::optional<std::size_t> width);
/// Neighbouring values of X share a column if they do not all fit into `width`.
std::string draw(const HeatMap& map, std::optional<std::size_t> width, bool colour);
std::string to_text(const PointView& view);
std::string to_text(const RunStatus& view, std::size_t width);
std::string to_text(const Comparison& comparison);

/// Returns all that `to_text` says below the verdict.
std::string details_of(const Best& view);
std::string to_text(const Best& view);

/// The verdict, each scenario before and after, and the next command.
std::string to_text(const Recommendation& answer, std::size_t width);

std::string to_text(const Plan& plan);

std::string to_text(const Inspection& found, std::size_t width);
std::string to_text(const HotspotReport& report, std::size_t width);

std::string to_text(const Topology& topology);

}  // namespace ibccsweep
