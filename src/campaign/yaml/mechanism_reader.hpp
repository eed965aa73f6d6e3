#pragma once

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Sets the mechanism and the dialect of OpenSM: by the binary that the site names, or else by the
/// base file, or else by the options that the campaign uses. The site and the base file must have
/// been read.
void recognise_mechanism(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign);

/// Throws InputError unless the campaign's OpenSM has `option`.
void require_option(std::string_view option, const Campaign& campaign);

/// The names that the workloads, the launcher and the traffic program use.
std::set<std::string> placeholders_in_traffic(const Yaml& root, const std::optional<Yaml>& site);

/// Throws InputError if OpenSM would never see, or never read, an option or file of the campaign's.
void check_options_apply(const Campaign& campaign);

}  // namespace ibccsweep
