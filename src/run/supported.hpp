#pragma once

#include "campaign/campaign.hpp"

// Some keys are read and checked, but not yet acted on. Ignoring one would record numbers that do
// not mean what the campaign says, so these throw InputError at the key.
namespace ibccsweep {

/// For running.
void require_runnable(const Campaign& campaign);

/// For the programs of the site's subnet manager, its launcher and the workloads: finding them
/// missing in the first trial, or in the restore, would be too late.
void require_programs(const Campaign& campaign);

/// For writing configs.
void require_renderable(const Campaign& campaign);

}  // namespace ibccsweep
