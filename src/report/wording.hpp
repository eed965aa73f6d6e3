#pragma once

#include "results/analysis/best.hpp"
#include "results/analysis/metrics.hpp"

// The terminal, the JSON and the pages all use these sentences and phrases.
namespace ibccsweep {

/// States the conclusion in a sentence or two.
std::string verdict_of(const Best& view);

std::string in_words(double number);
std::string in_words(const Interval& interval);
/// Returns `6.2 times as fast`, `12% faster`, `3% slower` or `as fast`.
std::string speed_in_words(double factor);
/// Returns `15.9 Gb/s` or `1240 us`.
std::string amount_in_words(double value, MetricUnit unit);
std::string baseline_name(const Standing& baseline);

}  // namespace ibccsweep
