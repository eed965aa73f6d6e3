#pragma once

#include "campaign/campaign.hpp"

namespace ibccsweep {

/// What was repaired in the base file, and the settings that are valid but can do nothing.
Strings campaign_warnings(const Campaign& campaign);

}  // namespace ibccsweep
