#include "support/signals.hpp"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "support/error.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

// NOLINTBEGIN(*-avoid-non-const-global-variables): a signal handler can reach nothing else
std::atomic<int> first_signal{0};
std::atomic<int> sent_signal{0};
std::atomic<Deadline> stop_time{Deadline::max()};
std::atomic<WallTime> wall_stop_time{WallTime::max()};
thread_local int shields = 0;
// NOLINTEND(*-avoid-non-const-global-variables)

void note_signal(int number, siginfo_t* info, void* /*context*/) {
  int none = 0;
  first_signal.compare_exchange_strong(none, number);
  if (info->si_code != SI_KERNEL) sent_signal = number;
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_sigaction = note_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    struct sigaction before{};
    ::sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) ::sigaction(number, &action, nullptr);
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) (void)std::signal(number, SIG_IGN);
  (void)std::signal(SIGCHLD, SIG_DFL);  // an inherited SIG_IGN would discard exit statuses
}

int stop_signal() { return first_signal; }

int take_sent_signal() { return sent_signal.exchange(0); }

void stop_at(Deadline moment, WallTime on_the_wall) {
  stop_time = moment;
  wall_stop_time = on_the_wall;
}

void throw_if_interrupted() {
  if (shields > 0) return;
  if (first_signal != 0) throw Interrupted(first_signal);
  if (const Deadline moment = stop_time;
      moment != Deadline::max() &&
      (passed(moment) || std::chrono::system_clock::now() >= wall_stop_time.load())) {
    throw TimeIsUp();
  }
}

Uninterruptible::Uninterruptible() { ++shields; }

Uninterruptible::~Uninterruptible() { --shields; }

bool wait_readable(int fd, Deadline deadline) {
  // A signal that lands between the check and the call is noticed within one slice.
  constexpr Clock::duration kSlice = 100ms;
  do {
    throw_if_interrupted();
    const auto left = std::clamp(deadline - Clock::now(), Clock::duration::zero(), kSlice);
    const timespec timeout{0, std::chrono::nanoseconds(left).count()};
    pollfd watched{fd, POLLIN, 0};
    if (::ppoll(&watched, 1, &timeout, nullptr) > 0) return true;
  } while (!passed(deadline));
  return false;
}

void pause_for(Seconds span) { wait_readable(-1, after(span)); }

void Backoff::pause() const {
  pause_for(std::clamp<Seconds>((Clock::now() - start_) / 50, 500us, 100ms));
}

}  // namespace ibccsweep
