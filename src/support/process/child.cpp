#include "support/process/child.hpp"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/error.hpp"
#include "support/process/spawn.hpp"
#include "support/signals.hpp"

#ifndef SYS_pidfd_open  // the headers of Linux 4.18, with which the packages are built
#define SYS_pidfd_open 434
#endif

namespace ibccsweep {

std::string ExitStatus::text() const {
  if (signal == 0) return fmt::format("exited with status {}", code);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc's buffer is per thread
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

Child::Child(const Command& command)
    : id_(spawn(command)), exit_notice_(static_cast<int>(::syscall(SYS_pidfd_open, id_, 0))) {}

Child::Child(Child&& other) noexcept
    : id_(std::exchange(other.id_, 0)), exit_notice_(std::move(other.exit_notice_)) {}

Child::~Child() {
  if (id_ == 0) return;
  ::kill(id_, SIGKILL);
  // A process stuck in a driver survives even SIGKILL, so the wait for it has a limit.
  const Uninterruptible shield;
  (void)wait(after(Seconds(2)));
  ::waitpid(id_, nullptr, WNOHANG);
}

void Child::signal(int number) const { ::kill(id_, number); }

std::optional<ExitStatus> Child::status() const {
  siginfo_t info{};
  ::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status}
                                    : ExitStatus{.signal = info.si_status};
}

std::optional<ExitStatus> Child::wait(Deadline deadline) const {
  for (const Backoff backoff;;) {
    if (const auto ended = status(); ended || passed(deadline)) return ended;
    if (exit_notice_) {
      wait_readable(exit_notice_.get(), deadline);
    } else {
      backoff.pause();
    }
  }
}

void Child::stop(Seconds grace) const {
  const Uninterruptible shield;
  signal(SIGTERM);
  if (wait(after(grace))) return;
  signal(SIGKILL);
  (void)wait(after(grace));
}

}  // namespace ibccsweep
