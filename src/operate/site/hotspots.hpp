#pragma once

#include <optional>

#include "results/analysis/congestion.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// Watches a site's counters for `length`, and resets none. With `campaign_file`, also writes what
/// it has seen as a campaign for the packet model, with that campaign's site beside it.
HotspotReport find_hotspots(const Path& site_file, Seconds length,
                            const std::optional<Path>& campaign_file);

}  // namespace ibccsweep
