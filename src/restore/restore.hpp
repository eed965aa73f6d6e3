#pragma once

#include "cc/settings.hpp"
#include "opensm/subnet_manager.hpp"
#include "restore/fabric_lock.hpp"

namespace ibccsweep {

/// Puts back what the journal in `files` records, verifies it, and removes the journal. Does
/// nothing if there is none. The caller must hold the lock. No signal cuts it short.
///
/// Throws RestoreError with a list of what is not back; the journal then keeps just that.
void restore(const StateFiles& files);

ManagementKeys keys_of(const ConfigFile& config);

/// What a subnet manager that runs on `config` leaves on a port that has just started.
Settings settings_of(const ConfigFile& config);

/// Restarts the site's own OpenSM, and returns once the old process can no longer be mistaken for
/// the new one. A site's command may return before that.
void restart_and_await_exit(SubnetManager& manager, const MadPort& port);

}  // namespace ibccsweep
