#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/rate.hpp"
#include "workload/flows/plan.hpp"

// The text that every source of flows writes, real or simulated, and that the parser `flows` reads.
// docs/traffic.md describes it.
namespace ibccsweep {

/// Printed once all flows are up and warm.
inline constexpr std::string_view kMeasuringLine = "measuring\n";
inline constexpr std::string_view kReportEnd = "end\n";

struct Latency {
  double median_us = 0;
  double p99_us = 0;

  /// Takes the percentiles by nearest rank. There must be at least one sample.
  static Latency of(std::vector<float> microseconds);
};

/// How long a flow's bursts, or the rounds of its collective, took.
struct RoundTime {
  double mean_us = 0;
  double p99_us = 0;

  /// There must be at least one sample.
  static RoundTime of(std::vector<float> microseconds);
};

struct FlowResult {
  std::optional<Gbps> gbps;  ///< within the window; nothing for a flow that only probes
  std::optional<Latency> latency;

  Seconds interval{0};
  std::vector<double> series;  ///< Gb/s in each interval since the start of the warm-up
  std::optional<RoundTime> time;
};

/// One flow of a trial, as the index keeps it.
struct FlowRate {
  std::string workload;
  std::string group;
  unsigned step = 1;
  std::string from;
  std::string to;
  Gbps gbps;
  // Only the packet model gives these two.
  std::optional<double> throttling;  ///< how far CC had slowed its sender by the end
  std::optional<Seconds> rise_time;  ///< from its start until it first had three quarters of `gbps`
};

/// How many intervals each of `flows` flows may have, so that a report stays small.
std::size_t series_length(std::size_t flows);

/// `source` is `verbs`, `mpi`, `perftest` or `model`.
std::string report_heading(std::string_view source, std::size_t flows, std::size_t steps,
                           Seconds warmup_each);

/// The line has no newline, so that a source can add fields of its own. `step` counts from 0.
std::string flow_line(const FlowGroup& group, std::size_t step, std::string_view from,
                      std::string_view to, const FlowResult& result);

/// ` name=1,2.5,3`
std::string series_field(std::string_view name, const std::vector<double>& values);

}  // namespace ibccsweep
