#pragma once

#include <optional>

#include "process/child.hpp"

namespace ibccsweep {

inline constexpr Seconds kCleanupTimeout{60};

/// The clean-up commands that are owed for the workloads now running, written down for whoever
/// takes over if we are killed.
class CleanupNote {
 public:
  /// In `file`, which survives a reboot and goes with the object; without one, in memory.
  explicit CleanupNote(std::optional<Path> file);
  CleanupNote(const CleanupNote&) = delete;
  CleanupNote& operator=(const CleanupNote&) = delete;
  ~CleanupNote();

  /// Returns what `forgive` takes to go back to the debts before this one.
  [[nodiscard]] off_t owe(const Command& command) const;
  void forgive(off_t debt) const;
  [[nodiscard]] int descriptor() const { return note_.get(); }

  /// Runs what the note in `file` says is owed, the latest first, and clears it. Logs a failure.
  static void settle(const Path& file);

 private:
  std::optional<Path> file_;
  Descriptor note_;
};

}  // namespace ibccsweep
