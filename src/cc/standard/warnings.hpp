#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep::standard {

/// Settings that make others do nothing, and SLs that carry traffic without CC.
Strings find_idle_settings(const SweepPlan& plan, std::span<const CampaignRules::UsedLevel> used);

}  // namespace ibccsweep::standard
