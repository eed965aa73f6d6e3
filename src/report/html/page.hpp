#pragma once

#include <string>

#include "results/analysis/congestion.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

/// The name of the report in a results directory.
inline constexpr const char* kReportFile = "report.html";

/// Writes the report into `directory`: one file with its data, scripts and styles. Throws Error.
void write_report(const Results& results, const Path& directory);

/// Only warns if the report cannot be written, so that the command that made the results still
/// succeeds.
void write_report_or_warn(const Results& results, const Path& directory);

/// A page with a picture of each congestion tree. It has no script, and needs no other file.
std::string to_html(const HotspotReport& report);

}  // namespace ibccsweep
