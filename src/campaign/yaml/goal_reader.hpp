#pragma once

#include "campaign/campaign.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Checks that no two metrics, parameters or columns share a name, and reads the expressions over
/// them: `objective` and `expect`. The workloads and baselines must have been read.
void read_goals(const Yaml& root, Campaign& campaign);

}  // namespace ibccsweep
