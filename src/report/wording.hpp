#pragma once

#include "results/analysis/best.hpp"
#include "results/analysis/congestion.hpp"

// The terminal, the JSON and the pages all use these sentences and phrases.
namespace ibccsweep {

/// Both state the conclusion in a sentence or two.
std::string verdict_of(const Best& view);
std::string verdict_of(const HotspotReport& report);

std::string in_words(double number);
std::string in_words(const Interval& interval);
std::string baseline_name(const Standing& baseline);

/// Returns `15.9 Gb/s`, or words that say that the port's rate is unknown.
std::string rate_of(const HotspotReport& report, PortRef port);

/// Returns `waits 40% of the time`, or words that say that the port's waiting is unknown.
std::string waiting_of(const HotspotReport& report, PortRef port);

/// Returns `s1 port 36`, or an adapter's name alone.
std::string port_name(const HotspotReport& report, PortRef port);

}  // namespace ibccsweep
