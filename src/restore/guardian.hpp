#pragma once

#include <optional>

#include "process/helper.hpp"
#include "process/ledger.hpp"
#include "restore/fabric_lock.hpp"

namespace ibccsweep {

/// A small process in a session of its own that waits for us to die. If we do without dismissing
/// it, it ends our jobs and restores the fabric, holding the fabric's lock until it is done.
class Guardian {
 public:
  /// What it restores.
  struct Charge {
    StateFiles files;
    int lock = -1;
  };

  Guardian(const Ledger& ledger, const Path& log_file, const std::optional<Charge>& charge);
  Guardian(const Guardian&) = delete;
  Guardian& operator=(const Guardian&) = delete;
  /// Dismisses it.
  ~Guardian();

  /// Starts another if someone has killed it.
  void ensure_alive();

 private:
  Command command_;
  std::optional<Helper> process_;
};

/// The guardian's own side. `arguments` are those that Guardian passes.
void serve_as_guardian(const Strings& arguments);

}  // namespace ibccsweep
