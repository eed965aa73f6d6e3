#pragma once

#include "campaign/workload.hpp"
#include "flows/report.hpp"

namespace ibccsweep {

/// `stream` is `out`, `err` or `cleanup`.
Path output_file(const Workload& workload, const Path& directory, std::string_view stream);

/// What the output of a trial's workloads says.
struct Readings {
  Values metrics;
  std::vector<FlowRate> flows;
  Strings warnings;
};

/// Adds what the workload's output in `directory` says. Throws Error if a metric is not there, or
/// the output is failed or cut off.
void read_metrics(const Workload& workload, const Path& directory, Readings& readings);

}  // namespace ibccsweep
