#pragma once

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Reads `subnet_manager.files` and the templates that it names. The sweep must have been read.
/// A site `on_its_own` may use variables that only its campaigns define.
void read_files(const Yaml& files, bool on_its_own, Campaign& campaign);

}  // namespace ibccsweep
