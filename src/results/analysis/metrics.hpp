#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

enum class MetricUnit : std::uint8_t {
  unknown,
  gbps,
  microseconds,
  jain_index,
  packets,
  flag,
  ticks,
  bytes,
  events,
  ports
};

inline constexpr Choices<MetricUnit, 10> kMetricUnits{{"", "Gb/s", "us", "Jain's index", "packets",
                                                       "1 if so", "device ticks", "bytes", "events",
                                                       "ports"}};

/// A metric, or the score, with its unit and the direction in which it is better. Users and parsers
/// give a metric only a name, and the two functions here are all that may interpret that name.
struct Metric {
  std::string name;
  MetricUnit unit = MetricUnit::unknown;
  Direction direction = Direction::maximize;

  /// Decides from the name alone, for a metric that belongs to no run.
  static Metric named(std::string name);
  /// Also heeds the run's objective and constraints. `name` is a metric's full name, or `score`.
  static Metric of(const Run& run, const std::string& name);
};

/// Finds a metric by its full or short name, or `score`. Throws InputError if there is none.
Metric metric_called(const Results& results, std::string_view name);

/// Returns the metric's name without that of its workload, where the rest is unique.
std::string short_name(const Run& run, const std::string& metric);

/// Returns the unit of a parameter, a metric or the score as text, which is empty if it is unknown.
std::string unit_of(const Run& run, const std::string& name);

/// Whether a summary of these trials should leave the metric out, because it would add little.
bool is_detail(const std::string& metric, const std::vector<const Trial*>& trials);

/// Returns the expression that gives the score, which is empty if there is none.
std::string objective_of(const Run& run);

enum class NumberSource : std::uint8_t {
  measured,   ///< The numbers were measured on hardware.
  simulated,  ///< The flows came from the packet model.
  rehearsed,  ///< Commands ran for real, beside a fabric that carries no data.
};

inline constexpr Choices<NumberSource, 3> kNumberSources{{"measured", "simulated", "rehearsed"}};

NumberSource source_of(const Results& results);

}  // namespace ibccsweep
