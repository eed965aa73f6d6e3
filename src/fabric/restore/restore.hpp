#pragma once

#include "fabric/opensm/subnet_manager.hpp"
#include "fabric/restore/fabric_lock.hpp"
#include "fabric/restore/site_keys.hpp"

namespace ibccsweep {

/// Puts back what the journal in `files` records, verifies it, removes the journal, and runs
/// any workload's clean-up that has not run. The caller must hold the lock. No signal cuts it
/// short.
///
/// Throws RestoreError with a list of what is not back; the journal then keeps just that.
void restore(const StateFiles& files);

/// The site's restart command succeeded, but the same OpenSM is still running.
class NotRestarted : public Error {
 public:
  using Error::Error;
};

/// Restarts the site's own OpenSM, and returns once the old process has been seen to end. A site's
/// command may return before that, or restart nothing at all.
void restart_and_await_exit(SubnetManager& manager, const MadPort& port, Seconds timeout);

}  // namespace ibccsweep
