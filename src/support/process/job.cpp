#include "support/process/job.hpp"

#include <fcntl.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/log.hpp"
#include "support/pattern.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// The time between SIGTERM and SIGKILL is long enough for mpirun to end its remote ranks.
constexpr Seconds kGrace = 3s;

/// Only this many ssh connections log in at a time, because sshd drops some from the tenth on. A
/// job of hundreds of commands is allowed more, since those must go to different servers.
constexpr std::size_t kAtOnce = 8;

constexpr std::size_t kMostOutput = 1 << 20;

}  // namespace

Job::Job(std::vector<Command> commands, JobRegistry& jobs)
    : jobs_(jobs),
      name_(jobs.next_job()),
      tree_{.mark = jobs.variable() + '=' + name_ + '\0'},
      commands_(std::move(commands)) {
  if (commands_.size() > kAtOnce) allow_many_descriptors();
  try {
    advance();
  } catch (const Error&) {
    end();
    throw;
  }
}

Job::~Job() { end(); }

bool Job::advance() {
  if (all_up_) return true;
  const std::size_t at_once = std::max(kAtOnce, commands_.size() / 16);
  std::size_t connecting = heartbeat_.unread();
  while (children_.size() < commands_.size() && connecting < at_once) {
    Command& command = commands_[children_.size()];
    if (!command.heartbeat_pipe.value_or("").empty()) ++connecting;
    start(command);
  }
  all_up_ = children_.size() == commands_.size() && heartbeat_.unread() == 0;
  if (all_up_) heartbeat_.beat();
  return all_up_;
}

void Job::start(Command& command) {
  const Descriptor input =
      command.heartbeat_pipe ? heartbeat_.add(*command.heartbeat_pipe) : Descriptor();
  if (input) command.input = input.get();
  command.environment[jobs_.variable()] = name_;
  tree_.sessions.push_back(children_.emplace_back(command).id());
  if (input) tree_.watched.push_back(tree_.sessions.back());
  jobs_.enter(tree_.sessions.back(), command.heartbeat_pipe.has_value());
}

std::optional<ExitStatus> Job::wait(Deadline deadline) {
  for (;;) {
    const bool all_up = advance();
    const Child* running = nullptr;
    for (const Child& child : children_) {
      const auto status = child.status();
      if (status && !status->ok()) return status;
      if (!status) running = &child;
    }
    if (running == nullptr && children_.size() == commands_.size()) return ExitStatus{};
    if (passed(deadline)) return std::nullopt;
    if (running == nullptr || !all_up) {
      pause_for(2ms);
    } else {
      (void)running->wait(children_.size() == 1 ? deadline : std::min(deadline, after(50ms)));
    }
  }
}

void Job::end() noexcept {
  heartbeat_.cut();
  if (!all_up_) tree_.watched.clear();  // no remote command starts before the first heartbeat
  // Searching /proc costs more than a short command does. It can be skipped if no process at all
  // was created after ours, and the ids have had no time to wrap around.
  const bool nothing_left = children_.size() == 1 && children_.front().status() &&
                            Clock::now() - started_ < 1s &&
                            is_newest_process(children_.front().id());
  try {
    if (!nothing_left) tree_.end(kGrace);
    for (const pid_t session : tree_.sessions) jobs_.remove(session);
  } catch (const std::exception& error) {
    log::error("cannot end a job's processes, so some may still be running: {}", error.what());
  }
}

std::string likely_cause(std::string_view output) {
  // Our traffic programs' errors, and Open MPI's line that names a signal, always give the cause.
  static const Pattern decisive(R"(^(?:ibccsweep-[a-z]+|\[\S+:\d+\] Signal): )");
  static const Pattern remark(
      R"(^(?:srun|salloc|slurmstepd[-\w]*): (?:error: )?(?:\S+ tasks? [\d,-]+: |\*\*\* |Terminating |Job step |launch/|Relinquishing |Job allocation \d+ has been revoked))");
  const std::string open_mpi_rule(74, '-');  // before and after each of its long explanations
  std::string cause;
  std::string explanation;
  bool explaining = false;
  for (const auto line : split(output, '\n')) {
    if (decisive.search(line)) return last_line(line);
    if (line == open_mpi_rule) explaining = !explaining;
    std::string text = last_line(line);
    if (explaining && explanation.empty()) explanation = text;
    if (!explaining && !text.empty() && !remark.search(line)) cause = std::move(text);
  }
  if (!cause.empty()) return cause;
  return explanation.empty() ? last_line(output) : explanation;
}

std::string Captured::complaint() const {
  const std::string said = likely_cause(output);
  return (status ? status->text() : "timed out") + (said.empty() ? "" : ": " + said);
}

Captured capture(Command command, Seconds timeout, const CaptureEvents& events) {
  // The output goes to a file, because a daemon would hold a pipe open and later die of SIGPIPE.
  const Descriptor sink = memory_file();
  command.output = command.errors = sink.get();

  const Child child(command);
  if (events.started) events.started(child.id());
  const ProcessTree tree{.sessions = {child.id()}};
  Captured result;
  try {
    const Deadline deadline = after(timeout);
    while (events.running && !child.wait(std::min(deadline, after(2ms))) && !passed(deadline)) {
      events.running();
    }
    result.status = child.wait(deadline);
  } catch (const StopRequest&) {
    tree.end(kGrace);
    throw;
  }
  if (!result.status) tree.end(kGrace);
  result.output = read_file(path_of_descriptor(sink.get()), kMostOutput);
  return result;
}

Captured capture_job(std::vector<Command> commands, Seconds timeout, JobRegistry& jobs) {
  const Descriptor sink = memory_file();
  ::fcntl(sink.get(), F_SETFL, O_APPEND);
  for (Command& command : commands) command.output = command.errors = sink.get();
  const auto status = Job(std::move(commands), jobs).wait(after(timeout));
  return {status, read_file(path_of_descriptor(sink.get()), std::size_t{64} << 20)};
}

}  // namespace ibccsweep
