#pragma once

#include <string>

#include "campaign/campaign.hpp"
#include "results/analysis/congestion.hpp"

namespace ibccsweep {

/// Throws InputError if the campaign, or a file that goes with it, is in the way.
void require_room_for_campaign(const Path& file);

/// Writes a search of CC settings for the worst hotspot of `report`. Counters do not tell who sends
/// to whom, so its flows are a guess that fits them. Returns a line on what was written.
std::string write_seen_campaign(const HotspotReport& report, const Routes& routes,
                                const Campaign& site, const Path& file);

}  // namespace ibccsweep
