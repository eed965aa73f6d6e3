#pragma once

#include <optional>

#include "campaign/campaign.hpp"
#include "campaign/yaml/writer.hpp"

namespace ibccsweep {

struct CampaignFiles {
  Path campaign;
  std::optional<Path> site;  ///< in place of the campaign's own
  std::optional<Path> base;  ///< in place of the site's
  /// For checking a campaign away from the cluster: goes on without the site's live config.
  bool live_config_optional = false;
  std::optional<Path> emulated_topology;  ///< the dump of the emulator that we run in, if we do
  const Mechanism* mechanism = nullptr;   ///< in place of the one that the files call for
};

/// Throws InputError, with file and line, for the first fault.
Campaign load_campaign(const CampaignFiles& files);

/// Reads `files.site`, and lets `fill` add the sweep, the workloads, the schedule and the goals.
/// The campaign's `source` is its record in YAML, which is meant for `files.campaign` and not yet
/// saved.
Campaign build_campaign(const CampaignFiles& files,
                        const std::function<CampaignNotes(Campaign&)>& fill);

/// The site of a site file or a campaign, without reading the config or policy that it names.
Site load_site(const Path& file);

/// `files.campaign` may also be a site file, which gives a campaign with no axes and no workloads.
/// A live config that cannot be read is left for the caller to report.
Campaign load_campaign_or_site(CampaignFiles files);

}  // namespace ibccsweep
