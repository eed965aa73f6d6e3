#pragma once

#include "campaign/campaign.hpp"

namespace ibccsweep {

/// Throws InputError for a valid campaign that this machine cannot run. It needs no fabric: to find
/// a program missing in the first trial, or in the restore, would be too late.
void require_runnable(const Campaign& campaign);

}  // namespace ibccsweep
