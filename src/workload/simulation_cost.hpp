#pragma once

#include <cstdint>

#include "campaign/campaign.hpp"

// What the packet model needs for a campaign that `simulates`.
namespace ibccsweep {

/// The memory that one thread needs for the largest workload, and for reading its report.
std::uint64_t simulation_bytes(const Campaign& campaign);

/// How many of `wanted` threads fit into the memory that we may use. Throws InputError if none
/// does.
unsigned threads_that_fit(const Campaign& campaign, unsigned wanted);

/// The processor time of an average trial. It simulates some points for about a second in all, and
/// shortens those that would take longer.
Seconds simulation_time(const Campaign& campaign);

}  // namespace ibccsweep
