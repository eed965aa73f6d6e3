#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

/// In a results directory.
inline constexpr const char* kReportFile = "report.html";

/// Writes the report into `directory`: one file with its data, scripts and styles. Throws Error.
void write_report(const Results& results, const Path& directory);

/// For the end of other work, which a report that cannot be written must not fail.
void write_report_or_warn(const Results& results, const Path& directory);

}  // namespace ibccsweep
