#pragma once

#include <string>

#include "results/analysis/congestion.hpp"
#include "results/analysis/inspection.hpp"

namespace ibccsweep {

std::string to_text(const Inspection& found, std::size_t width);
std::string to_text(const HotspotReport& report, std::size_t width);

/// In a sentence.
std::string verdict_of(const HotspotReport& report);

/// `15.9 Gb/s`, or words that say that the port's rate is unknown.
std::string rate_of(const HotspotReport& report, PortRef port);

/// `waits 40% of the time`, or words that say that the port's waiting is unknown.
std::string waiting_of(const HotspotReport& report, PortRef port);

/// `s1 port 36`, or an adapter's name alone.
std::string port_name(const HotspotReport& report, PortRef port);

}  // namespace ibccsweep
