#pragma once

#include "support/time.hpp"

// Stop signals only set a flag. Whatever waits looks at the flag and throws Interrupted, so that
// clean-up is ordinary unwinding.
namespace ibccsweep {

/// Catches SIGINT, SIGTERM, SIGQUIT and, unless `nohup` has it ignored, SIGHUP. Ignores SIGPIPE
/// and SIGXFSZ, so that those failures arrive as errors from `write`.
void catch_stop_signals();

/// The first stop signal that arrived, or 0.
int stop_signal();

/// The latest stop signal that a process, not the terminal, sent since the last call; or 0.
int take_sent_signal();

/// From `moment` on, whatever would throw Interrupted for a signal throws TimeIsUp. That also
/// happens once the wall clock reaches `on_the_wall`, in case that clock is set forward.
void stop_at(Deadline moment, WallTime on_the_wall = WallTime::max());

void throw_if_interrupted();

/// While an Uninterruptible exists, nothing throws Interrupted, so a clean-up runs to its end.
class Uninterruptible {
 public:
  Uninterruptible();
  Uninterruptible(const Uninterruptible&) = delete;
  Uninterruptible& operator=(const Uninterruptible&) = delete;
  ~Uninterruptible();
};

/// False if the deadline came first. End of file counts as readable. Throws Interrupted.
bool wait_readable(int fd, Deadline deadline);

/// Throws Interrupted.
void pause_for(Seconds span);

/// Pauses between the tries of a poll: briefly at first, then for a small share of the time spent
/// so far, so that a long wait costs little and a short one is not overslept.
class Backoff {
 public:
  void pause() const;

 private:
  Clock::time_point start_ = Clock::now();
};

}  // namespace ibccsweep
