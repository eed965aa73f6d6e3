#pragma once

#include "index/results.hpp"

namespace ibccsweep {

// What a metric's name says of it.

/// A metric by its full or short name, or `score`. Throws InputError.
std::string metric_called(const Results& results, std::string_view name);

/// The name without its workload's, where that is unique.
std::string short_name(const Run& run, const std::string& metric);

/// 1 if higher is better, and -1 if lower is, as for times, waits and discards.
double sign_of(const Run& run, const std::string& metric);

/// Of a metric, a parameter or the score; empty if unknown.
std::string unit_of(const Run& run, const std::string& name);

/// The expression that gives the score; empty if there is none.
std::string objective_of(const Run& run);

/// `simulated` for flows of the packet model, `measured` for what ran on hardware, and `rehearsed`
/// for what ran for real beside a fabric that carries no data.
std::string source_of(const Results& results);

}  // namespace ibccsweep
