#pragma once

#include <optional>

#include "fabric/restore/fabric_lock.hpp"
#include "support/process/cleanup_note.hpp"
#include "support/process/helper.hpp"
#include "support/process/job_registry.hpp"

namespace ibccsweep {

/// A small process in a session of its own that waits for us to die. If we die before this object
/// is destroyed, it ends our jobs, restores the fabric and runs the clean-up that we owed. It holds
/// the fabric's lock until then.
class Guardian {
 public:
  /// What it restores.
  struct RestoreDuty {
    StateFiles files;
    int lock = -1;
    /// If we have not begun to restore soon after this moment, it takes us for stuck and kills us.
    std::optional<Deadline> window_end;
  };

  Guardian(const JobRegistry& jobs, const CleanupNote& note, const Path& log_file,
           const std::optional<RestoreDuty>& duty);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  /// Tells it that we have cleaned up ourselves, and waits for it to end.
  ~Guardian();

  /// Starts another if someone has killed it.
  void ensure_alive();
  /// Tells it that we are restoring, so that `window_end` no longer applies.
  void announce_restore() const;

 private:
  Command command_;
  std::optional<Helper> process_;
};

/// The guardian's own side. `arguments` are those that Guardian passes.
void serve_as_guardian(const Strings& arguments);

}  // namespace ibccsweep
