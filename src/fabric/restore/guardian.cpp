#include "fabric/restore/guardian.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "fabric/restore/restore.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kRestoring = "restoring";
constexpr std::string_view kDismissed = "dismissed";

/// The positions of the guardian's arguments. The last three come only with a RestoreDuty.
enum Argument : std::uint8_t { log_path, jobs_fd, note_fd, journal_path, lock_fd, window_ticks };

/// A subnet manager that we restart must not inherit the lock, or it would hold it for good.
Descriptor take_descriptor(const std::string& number) {
  Descriptor file(std::stoi(number));
  ::fcntl(file.get(), F_SETFD, FD_CLOEXEC);
  return file;
}

/// `journal` exists for as long as the fabric may be changed.
bool await_dismissal(Deadline window_end, const Path& journal) {
  constexpr Seconds kOverdue = 2s;
  const Channel channel = Channel::inherited();
  const pid_t run = ::getppid();
  if (!channel.send("")) return false;

  wait_readable(channel.descriptor(), window_end);
  while (!wait_readable(channel.descriptor(), after(kOverdue))) {
    if (!exists(journal) || ::getppid() != run) continue;
    log::error(
        "the window has closed, and the run is stopped or stuck; killing it in order to restore "
        "the fabric");
    ::kill(run, SIGKILL);
    wait_readable(channel.descriptor(), after(kOverdue));
    return false;
  }
  auto message = channel.receive();
  if (message == kRestoring) message = channel.receive();
  return message == kDismissed;
}

}  // namespace

Guardian::Guardian(const JobRegistry& jobs, const CleanupNote& note, const Path& log_file,
                   const std::optional<RestoreDuty>& duty)
    : command_{.arguments = {absolute(log_file), std::to_string(jobs.descriptor()),
                             std::to_string(note.descriptor())},
               .errors = STDERR_FILENO,
               .inherit = {jobs.descriptor(), note.descriptor()}} {
  if (duty) {
    const auto ticks = duty->window_end.value_or(Deadline::max()).time_since_epoch().count();
    command_.arguments.insert(
        command_.arguments.end(),
        {duty->files.journal(), std::to_string(duty->lock), std::to_string(ticks)});
    command_.inherit.push_back(duty->lock);
  }
  ensure_alive();
}

Guardian::~Guardian() {
  if (process_) (void)process_->channel().send(kDismissed);
}

void Guardian::ensure_alive() {
  if (process_ && !process_->process().status()) return;
  if (process_) log::warning("the guardian process has died; starting another");
  process_.emplace("guardian", command_, 5s);
  // Until the guardian has answered, a SIGTERM to all of our processes would kill it too.
  if (!process_->channel().receive(after(30s))) throw Error("the guardian process did not start");
}

void Guardian::announce_restore() const {
  if (process_) (void)process_->channel().send(kRestoring);
}

void serve_as_guardian(const Strings& arguments) {
  const Uninterruptible shield;
  // This is declared first, so that the lock is free before the results are touched.
  const log::HoldCopy hold;
  log::copy_to(arguments.at(log_path));
  const bool has_duty = arguments.size() > window_ticks;
  const Descriptor jobs = take_descriptor(arguments.at(jobs_fd));
  const Descriptor note = take_descriptor(arguments.at(note_fd));
  const Descriptor lock = has_duty ? take_descriptor(arguments[lock_fd]) : Descriptor();
  const Path journal = has_duty ? arguments[journal_path] : "";
  const Deadline window_end =
      has_duty ? Deadline(Clock::duration(std::stoll(arguments[window_ticks]))) : Deadline::max();
  if (await_dismissal(window_end, journal)) return;

  log::warning("the run was killed; its guardian is cleaning up");
  JobRegistry::read(jobs.get()).end(2s);
  if (!has_duty) return CleanupNote::run_pending(path_of_descriptor(note.get()));
  const StateFiles files(journal);
  discard(files.opensm());
  restore(files);
}

}  // namespace ibccsweep
