#include "results/index/writer_lock.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "support/environment.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/number.hpp"
#include "support/process/process_tree.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

/// Lets one process of this machine at a time look at the lock file, so that two cannot both find
/// it stale. The kernel frees an abstract socket's name when its owner dies.
Descriptor take_turn(const Path& directory) {
  sockaddr_un address{AF_UNIX};
  ("ibccsweep-index-" + digest(canonical(directory).native()))
      .copy(&address.sun_path[1], sizeof address.sun_path - 1);
  Descriptor turn(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const Deadline deadline = after(Seconds(10));
  for (const Backoff backoff; !passed(deadline); backoff.pause()) {
    const auto* generic = static_cast<const sockaddr*>(static_cast<const void*>(&address));
    if (::bind(turn.get(), generic, sizeof address) == 0 || errno != EADDRINUSE) break;
  }
  return turn;
}

constexpr const char* kWriter = "writer";

}  // namespace

std::optional<Holder> holder_of(const Path& directory) {
  const std::string text = try_read_file(directory / kWriter).value_or("");
  const auto fields = words(text);
  if (fields.size() < 4) return std::nullopt;  // none, or it was killed before it could sign
  const auto id = static_cast<pid_t>(to_unsigned(fields[1]).value_or(0));
  Holder holder{Holder::State::elsewhere,
                printable(fmt::format("process {} of {} on {}", id, fields[3], fields[0]))};
  if (fields[0] == host_name()) {
    holder.state = process_birth(id) == fields[2] ? Holder::State::alive : Holder::State::dead;
  }
  return holder;
}

WriterLock::WriterLock(const Path& directory) : file_(directory / kWriter) {
  const Descriptor turn = take_turn(directory);
  if (const auto holder = holder_of(directory); holder && holder->state != Holder::State::dead) {
    throw InputError("{} is being written by {}{}", directory.string(), holder->name,
                     holder->state == Holder::State::alive
                         ? ""
                         : fmt::format("; if that process is gone, delete {}", file_.string()));
  }
  if (exists(file_)) remove(file_);
  const Descriptor file = open_file(file_, O_WRONLY | O_CREAT | O_EXCL);
  signature_ = fmt::format("{} {} {} {}\n", host_name(), ::getpid(),
                           process_birth(::getpid()).value_or("?"), user_name());
  write_all(file.get(), signature_, file_);
}

WriterLock::~WriterLock() {
  if (is_held()) discard(file_);
}

}  // namespace ibccsweep
