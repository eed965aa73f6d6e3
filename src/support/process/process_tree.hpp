#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/time.hpp"

namespace ibccsweep {

/// A process tree, recognised in three ways because each alone has gaps: by session, by a mark in
/// the environment (which survives `setsid` and a dead parent), and by descent from a member.
struct ProcessTree {
  /// The mark is the start of an environment entry, or the whole entry if it ends in a NUL.
  std::string mark;
  std::vector<pid_t> sessions;
  /// Members whose heartbeat pipe has been cut. Each ends by itself once its remote processes have,
  /// which is how we know that those no longer send.
  std::vector<pid_t> watched;

  /// Returns the living members. This process is never one, and being its child does not count.
  [[nodiscard]] std::vector<pid_t> members() const;
  /// Waits a while for the `watched` members to end. Then SIGTERM to all, and SIGKILL to whatever
  /// is left or new after `grace`.
  void end(Seconds grace) const;
};

/// Returns a token that no later process with this id shares, or nothing if it has ended.
std::optional<std::string> process_birth(pid_t id);

/// Whether `id` is the last process that the kernel created.
bool is_newest_process(pid_t id);

}  // namespace ibccsweep
