#pragma once

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Reads `settings`, `sweep`, `together` and `where`. Parameters that they leave out come from
/// `campaign.sweep.base` if that has CC on, or else take their defaults.
void read_sweep(const Yaml& root, Campaign& campaign);

}  // namespace ibccsweep
