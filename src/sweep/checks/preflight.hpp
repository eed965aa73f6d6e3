#pragma once

#include "campaign/campaign.hpp"

namespace ibccsweep {

/// Throws InputError for a valid campaign that this machine cannot run. It needs no fabric: to find
/// a program missing in the first trial, or in the restore, would be too late.
void require_runnable(const Campaign& campaign);

/// Whether the fabric is emulated, and the emulator sets its ports in place of NVIDIA's OpenSM.
bool uses_stand_in(const Campaign& campaign);

/// Why the campaign cannot be run with the OpenSM of this machine, if it cannot.
std::optional<std::string> dialect_conflict(const Campaign& campaign);

/// The site's `verify`, with a relative path taken from the site's directory.
Strings verify_command(const Campaign& campaign, const Lookup& placeholders);

}  // namespace ibccsweep
