#include "support/process/heartbeat_pipes.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "support/error.hpp"

namespace ibccsweep {

Descriptor HeartbeatPipes::add(std::string opening) {
  (void)std::signal(SIGPIPE, SIG_IGN);  // a command may end at any moment
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
  ::fcntl(ends[1], F_SETFL, O_NONBLOCK);
  lines_.push_back({Descriptor(ends[1]), std::move(opening)});
  return Descriptor(ends[0]);
}

std::size_t HeartbeatPipes::unread() {
  std::size_t count = 0;
  for (auto& [pipe, unsent] : lines_) {
    const ssize_t written = unsent.empty() ? 0 : ::write(pipe.get(), unsent.data(), unsent.size());
    if (written > 0) unsent.erase(0, written);
    int queued = 0;
    ::ioctl(pipe.get(), FIONREAD, &queued);
    if (queued > 0 || !unsent.empty()) ++count;
  }
  return count;
}

void HeartbeatPipes::beat() {
  if (lines_.empty() || thread_.joinable()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any rest;
    while (!stop.stop_requested()) {
      send("\n");
      rest.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    }
  });
}

void HeartbeatPipes::send(std::string_view line) const {
  for (const Line& each : lines_) {
    [[maybe_unused]] const ssize_t written = ::write(each.pipe.get(), line.data(), line.size());
  }
}

void HeartbeatPipes::cut() {
  thread_ = {};
  lines_.clear();
}

}  // namespace ibccsweep
