#pragma once

#include "campaign/workload.hpp"
#include "workload/flows/report.hpp"

namespace ibccsweep {

/// Returns the file that holds one stream of a workload. `stream` is `out`, `err` or `cleanup`.
Path output_file(const Workload& workload, const Path& directory, std::string_view stream);

using BytesByHost = std::map<std::string, double>;

/// Adds the bytes that each sender has sent, according to a flow report. `window` is how
/// long the flows of each step were measured. A report that is not whole adds nothing.
void add_reported_bytes(std::string_view report, Seconds window, BytesByHost& bytes);

/// What the output of a trial's workloads says.
struct Readings {
  Values metrics;
  std::vector<FlowRate> flows;
  Strings warnings;
  Strings unsettled;  ///< The simulated flows of these workloads were not yet steady.
};

/// Adds what the workload's output in `directory` says. Throws Error if a metric is not there, or
/// the output is failed or cut off.
void read_metrics(const Workload& workload, const Path& directory, Readings& readings);

}  // namespace ibccsweep
