#pragma once

#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "results/analysis/congestion.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// Watches a site's counters for `length`, and resets none. With `campaign_file`, also writes what
/// it has seen as a campaign for the packet model, with that campaign's site beside it.
HotspotReport find_hotspots(const Path& site_file, Seconds length,
                            const std::optional<Path>& campaign_file);

/// Throws InputError if the campaign, or a file that goes with it, is in the way.
void require_room_for_campaign(const Path& file);

/// Writes a search of CC settings for the worst hotspot of `report`. Counters do not tell who sends
/// to whom, so its flows are a guess that fits them. Returns a line on what was written.
std::string write_seen_campaign(const HotspotReport& report, const Routes& routes,
                                const Campaign& site, const Path& file);

/// Within `emulate`: simulates one workload of a campaign, by default its first with flows, under
/// the routes and CC settings that the emulated fabric holds. From then on its counters rise at
/// those rates. Returns a line that says so.
std::string feed_emulator(const Path& campaign_file,
                          const std::optional<std::string>& workload_name);

}  // namespace ibccsweep
