#include "process/job.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// Long enough for mpirun to end its ranks on other hosts.
constexpr Seconds kGrace = 3s;

}  // namespace

Job::Job(std::vector<Command> commands, Ledger& ledger) : ledger_(ledger) {
  const std::string name = ledger.next_job();
  family_.mark = ledger.variable() + '=' + name + '\0';
  try {
    for (Command& command : commands) {
      command.environment[ledger.variable()] = name;
      family_.sessions.push_back(children_.emplace_back(command).id());
      ledger_.enter(family_.sessions.back());
    }
  } catch (const Error&) {
    end();
    throw;
  }
}

Job::~Job() { end(); }

std::optional<ExitStatus> Job::wait(Deadline deadline) const {
  for (;;) {
    const Child* running = nullptr;
    for (const Child& child : children_) {
      const auto status = child.status();
      if (status && !status->ok()) return status;
      if (!status) running = &child;
    }
    if (running == nullptr) return ExitStatus{};
    if (passed(deadline)) return std::nullopt;
    (void)running->wait(children_.size() == 1 ? deadline : std::min(deadline, after(50ms)));
  }
}

void Job::end() noexcept {
  // Searching /proc costs more than a short command does. It can be skipped if no process at all
  // was created after ours, and the ids have had no time to wrap around.
  const bool nothing_left = children_.size() == 1 && children_.front().status() &&
                            Clock::now() - started_ < 1s &&
                            is_newest_process(children_.front().id());
  try {
    if (!nothing_left) family_.end(kGrace);
    for (const pid_t session : family_.sessions) ledger_.strike(session);
  } catch (const std::exception& error) {
    log::error("cannot end a job's processes: {}", error.what());
  }
}

std::string Captured::complaint() const {
  const std::string said = last_line(output);
  return (status ? status->text() : "timed out") + (said.empty() ? "" : ": " + said);
}

Captured capture(Command command, Seconds timeout, const CaptureEvents& events) {
  constexpr std::size_t kMostOutput = 1 << 20;
  // Not a pipe: a daemon would hold it open, and die of SIGPIPE once we stop reading.
  const Descriptor sink = memory_file();
  command.output = command.errors = sink.get();

  const Child child(command);
  if (events.started) events.started(child.id());
  const Family family{.sessions = {child.id()}};
  Captured result;
  try {
    const Deadline deadline = after(timeout);
    while (events.running && !child.wait(std::min(deadline, after(2ms))) && !passed(deadline)) {
      events.running();
    }
    result.status = child.wait(deadline);
  } catch (const Interrupted&) {
    family.end(kGrace);
    throw;
  }
  if (!result.status) family.end(kGrace);
  result.output = read_file(path_of_descriptor(sink.get()), kMostOutput);
  return result;
}

}  // namespace ibccsweep
