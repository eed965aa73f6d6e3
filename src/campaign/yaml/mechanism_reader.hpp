#pragma once

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Sets the dialect of the site's OpenSM and, unless the campaign has one already, the mechanism.
/// The site and the base file must have been read.
void read_mechanism(const Yaml& root, const std::optional<Yaml>& site, bool on_emulator,
                    Campaign& campaign);

/// Reads the policy that `subnet_manager.base_policy` or else the base file names, if the mechanism
/// starts from one. Throws InputError if the fabric runs under one that cannot be read, unless it
/// `may_be_missing`.
void read_base_policy(const std::optional<Yaml>& site, bool may_be_missing, Campaign& campaign);

/// Throws InputError unless the campaign's OpenSM has `option`.
void require_option(std::string_view option, const Campaign& campaign);

/// The names that the workloads, the launcher and the traffic program use.
std::set<std::string> placeholders_in_traffic(const Yaml& root, const std::optional<Yaml>& site);

/// Throws InputError if OpenSM would never see, or never read, an option or file of the campaign's.
void check_options_apply(const Campaign& campaign);

}  // namespace ibccsweep
