#pragma once

#include <optional>

#include "support/process/child.hpp"

namespace ibccsweep {

inline constexpr Seconds kCleanupTimeout{60};

/// The clean-up commands of the workloads now running, written down so that the guardian or
/// `restore` can run them if we are killed.
class CleanupNote {
 public:
  /// Keeps the note in `file`, to survive a reboot, or else in memory. The destructor removes it.
  explicit CleanupNote(std::optional<Path> file);
  CleanupNote(const CleanupNote&) = delete;
  CleanupNote& operator=(const CleanupNote&) = delete;
  ~CleanupNote();

  /// Returns the note's earlier size. Passing that to `cut_back_to` removes the command again.
  [[nodiscard]] off_t add(const Command& command) const;
  void cut_back_to(off_t size_before) const;
  [[nodiscard]] int descriptor() const { return note_.get(); }

  /// Runs the commands in `file`, the latest first, and clears it. Logs a failure.
  static void run_pending(const Path& file);

 private:
  std::optional<Path> file_;
  Descriptor note_;
};

}  // namespace ibccsweep
