#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "support/process/child.hpp"
#include "support/process/heartbeat_pipes.hpp"
#include "support/process/job_registry.hpp"
#include "support/process/process_tree.hpp"

namespace ibccsweep {

/// Commands that run side by side, with every process that they start. None outlives the object.
class Job {
 public:
  Job(std::vector<Command> commands, JobRegistry& jobs);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Returns the first failure, or success once all commands end, or nothing at the deadline.
  [[nodiscard]] std::optional<ExitStatus> wait(Deadline deadline);
  /// Sends a line down every heartbeat pipe.
  void tell(std::string_view line) const { heartbeat_.send(line); }

 private:
  /// Starts as many commands as may start now. Returns whether all are up.
  bool advance();
  void start(Command& command);
  void end() noexcept;

  JobRegistry& jobs_;
  std::string name_;
  ProcessTree tree_;
  std::vector<Command> commands_;
  std::vector<Child> children_;
  HeartbeatPipes heartbeat_;
  bool all_up_ = false;
  Clock::time_point started_ = Clock::now();
};

struct Captured {
  std::optional<ExitStatus> status;  ///< nothing after a timeout
  std::string output;                ///< both streams

  [[nodiscard]] bool ok() const { return status && status->ok(); }
  /// Says how the command ended, with the line of its output that most likely tells why.
  [[nodiscard]] std::string complaint() const;
};

/// The line of a job's error output that most likely names the cause of its failure, rather than
/// the launcher's remark that there was one.
std::string likely_cause(std::string_view output);

struct CaptureEvents {
  std::function<void(pid_t)> started;
  std::function<void()> running;  ///< called every few milliseconds
};

/// Runs a short command to its end. Unlike a Job, it may leave a daemon, unless it times out.
Captured capture(Command command, Seconds timeout, const CaptureEvents& events = {});

/// Runs the commands as one Job, and captures their output.
Captured capture_job(std::vector<Command> commands, Seconds timeout, JobRegistry& jobs);

}  // namespace ibccsweep
