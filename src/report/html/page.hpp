#pragma once

#include <string>

#include "results/analysis/recommendation.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

struct HotspotReport;

/// The name of the report in a results directory.
inline constexpr const char* kReportFile = "report.html";

/// Where the report of a directory's trials is. That of `tune` has its answer under the usual name.
Path report_of_trials(const Path& directory);

/// Writes that report: one file with its data, scripts and styles. Throws Error.
void write_report(const Results& results, const Path& directory);

/// Only warns if the report cannot be written, so that the command that made the results still
/// succeeds.
void write_report_or_warn(const Results& results, const Path& directory);

/// A page with the timeline, the jobs and the tree of each episode. It has no script, and needs no
/// other file.
std::string to_html(const HotspotReport& report);

/// The answer of `tune` as a page for a change board. It has no script either.
std::string to_html(const Recommendation& answer);

}  // namespace ibccsweep
