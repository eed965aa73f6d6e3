#pragma once

#include "campaign/campaign.hpp"
#include "campaign/yaml.hpp"

namespace ibccsweep {

inline constexpr std::string_view kNvidiaSwitchParameter = "opensm_mlnx_congestion_control";

/// Sets `dialect` and `by_policy`: by the binary that the site names, or else by the base file, or
/// else by the options that the campaign uses. The site and the base file must have been read.
void recognise_dialect(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign);

/// Throws InputError unless the campaign's OpenSM has `option`.
void require_option(std::string_view option, const Campaign& campaign);

/// Whether NVIDIA's OpenSM takes CC settings from that file: it is the policy, or an algorithm's.
bool holds_policy(const Campaign& campaign, const SideFile& file);

/// For a campaign that sets CC `by_policy`, and has been read up to its commands: gives NVIDIA's
/// switch its default, and marks the axes that serve only the policy.
void settle_policy(const Yaml& root, const std::optional<Yaml>& site, Campaign& campaign);

/// Throws InputError if OpenSM would never see, or never read, an option or file of the campaign's.
void check_options_apply(const Campaign& campaign);

/// Throws InputError if a config for `dialect` is to get upstream's CC options, or `by_policy`
/// NVIDIA's, and is the other's.
void require_deployable(std::optional<Dialect> dialect, bool by_policy);

/// Why the campaign cannot be run with the OpenSM of this machine, if it cannot.
std::optional<std::string> dialect_conflict(const Campaign& campaign);

}  // namespace ibccsweep
