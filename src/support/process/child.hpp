#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace ibccsweep {

/// What to start. No shell is involved, so arguments arrive as they are.
struct Command {
  /// In place of a descriptor: /dev/null.
  static constexpr int kNull = -1;

  Strings arguments;
  EnvironmentChanges environment;
  Path directory;  ///< empty for our own
  int input = kNull;
  int output = kNull;
  int errors = kNull;
  std::vector<int> inherit;  ///< further descriptors, kept under their numbers
  /// A child in its own session does not get Ctrl-C, so we can stop things in the right order.
  bool own_session = true;
  int death_signal = 0;  ///< what the kernel sends it if we die
  /// If this is set, a Job connects the input to a heartbeat pipe, and sends this text first.
  std::optional<std::string> heartbeat_pipe;
};

struct ExitStatus {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0; }
  /// Returns the status as a shell reports it in `$?`.
  [[nodiscard]] int number() const { return signal != 0 ? 128 + signal : code; }
  /// `exited with status 3`, `was killed by signal 9 (Killed)`
  [[nodiscard]] std::string text() const;
};

/// A child process that is killed if it outlives this object. It is not reaped before then, so its
/// id cannot pass to another process while we may still signal it. Boost.Process's child does not
/// do that, and a signal cannot end its waits, so only `spawn` uses that library.
class Child {
 public:
  /// Throws Error if the program cannot be started.
  explicit Child(const Command& command);
  Child(Child&& other) noexcept;
  Child& operator=(Child&&) = delete;
  ~Child();

  [[nodiscard]] pid_t id() const { return id_; }
  void signal(int number) const;

  /// Returns nothing while the process still runs.
  [[nodiscard]] std::optional<ExitStatus> status() const;
  /// Nothing if the deadline came first. Throws Interrupted.
  [[nodiscard]] std::optional<ExitStatus> wait(Deadline deadline) const;
  /// Sends SIGTERM, and SIGKILL if the process is still there after `grace`.
  void stop(Seconds grace) const;

 private:
  pid_t id_ = 0;
  Descriptor exit_notice_;  ///< a pidfd, where the kernel has them
};

}  // namespace ibccsweep
