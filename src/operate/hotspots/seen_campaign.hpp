#pragma once

#include "campaign/campaign.hpp"
#include "results/hotspots/hotspot_report.hpp"

namespace ibccsweep {

/// Throws InputError if the campaign, or a file that goes with it, is in the way.
void require_room_for_campaign(const Path& file);

/// Writes the worst episodes as the workloads of a campaign for the packet model, with its site,
/// dump and routes beside it. Returns a sentence on what to do with it, or on why there is none.
std::string write_seen_campaign(const HotspotReport& report, const Routes& routes,
                                const Campaign& site, const Path& file);

}  // namespace ibccsweep
