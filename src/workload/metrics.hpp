#pragma once

#include "campaign/workload.hpp"

namespace ibccsweep {

/// `stream` is `out`, `err` or `cleanup`.
Path output_file(const Workload& workload, const Path& directory, std::string_view stream);

/// Adds the workload's metrics, read from its output in `directory`, and its parser's warnings.
/// Throws Error if a metric is not there, or the output is failed or cut off.
void read_metrics(const Workload& workload, const Path& directory, Values& metrics,
                  Strings& warnings);

}  // namespace ibccsweep
