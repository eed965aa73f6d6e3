#pragma once

#include "results/analysis/best.hpp"
#include "results/analysis/congestion.hpp"
#include "results/analysis/metrics.hpp"

// The terminal, the JSON and the pages all use these sentences and phrases.
namespace ibccsweep {

/// Both state the conclusion in a sentence or two.
std::string verdict_of(const Best& view);
std::string verdict_of(const HotspotReport& report);

std::string in_words(double number);
std::string in_words(const Interval& interval);
/// Returns `6.2 times as fast`, `12% faster`, `3% slower` or `as fast`.
std::string speed_in_words(double factor);
/// Returns `15.9 Gb/s` or `1240 us`.
std::string amount_in_words(double value, MetricUnit unit);
std::string baseline_name(const Standing& baseline);

/// Returns `15.9 Gb/s`, or words that say that the port's rate is unknown.
std::string rate_of(const HotspotReport& report, PortRef port);

/// Returns `waits 40% of the time`, or words that say that the port's waiting is unknown.
std::string waiting_of(const HotspotReport& report, PortRef port);

/// Returns `s1 port 36`, or an adapter's name alone.
std::string port_name(const HotspotReport& report, PortRef port);

}  // namespace ibccsweep
