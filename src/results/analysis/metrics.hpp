#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

// What a metric's name says of it.

/// A metric by its full or short name, or `score`. Throws InputError.
std::string metric_called(const Results& results, std::string_view name);

/// The name without its workload's, where that is unique.
std::string short_name(const Run& run, const std::string& metric);

/// Lower is better for times, waits and discards.
Direction direction_of(const Run& run, const std::string& metric);

/// Of a metric, a parameter or the score; empty if unknown.
std::string unit_of(const Run& run, const std::string& name);

/// The expression that gives the score; empty if there is none.
std::string objective_of(const Run& run);

enum class NumberSource : std::uint8_t {
  measured,   ///< on hardware
  simulated,  ///< flows of the packet model
  rehearsed,  ///< by commands that ran for real, beside a fabric that carries no data
};

inline constexpr Choices<NumberSource, 3> kNumberSources{{"measured", "simulated", "rehearsed"}};

NumberSource source_of(const Results& results);

}  // namespace ibccsweep
