#pragma once

#include <optional>

#include "process/cleanup_note.hpp"
#include "process/helper.hpp"
#include "process/ledger.hpp"
#include "restore/fabric_lock.hpp"

namespace ibccsweep {

/// A small process in a session of its own that waits for us to die. If we do without dismissing
/// it, it ends our jobs, restores the fabric and runs the clean-up that we owed. It holds the
/// fabric's lock until then.
class Guardian {
 public:
  /// What it restores.
  struct Charge {
    StateFiles files;
    int lock = -1;
    /// If we have not begun to restore just after that, we are stopped or stuck, and it kills us.
    std::optional<Deadline> window_end;
  };

  Guardian(const Ledger& ledger, const CleanupNote& note, const Path& log_file,
           const std::optional<Charge>& charge);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  /// Dismisses it.
  ~Guardian();

  /// Starts another if someone has killed it.
  void ensure_alive();
  void announce_restore() const;

 private:
  Command command_;
  std::optional<Helper> process_;
};

/// The guardian's own side. `arguments` are those that Guardian passes.
void serve_as_guardian(const Strings& arguments);

}  // namespace ibccsweep
