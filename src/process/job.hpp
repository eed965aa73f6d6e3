#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "process/child.hpp"
#include "process/family.hpp"
#include "process/ledger.hpp"
#include "process/lifelines.hpp"

namespace ibccsweep {

/// Commands that run side by side, with every process that they start. None outlives the object.
class Job {
 public:
  Job(std::vector<Command> commands, Ledger& ledger);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// The first failure, or success once all have ended; nothing if the deadline came first.
  [[nodiscard]] std::optional<ExitStatus> wait(Deadline deadline);
  /// Sends a line down every lifeline.
  void tell(std::string_view line) const { lifelines_.send(line); }

 private:
  /// Starts as many commands as may start now. Returns whether all are up.
  bool advance();
  void start(Command& command);
  void end() noexcept;

  Ledger& ledger_;
  std::string name_;
  Family family_;
  std::vector<Command> commands_;
  std::vector<Child> children_;
  Lifelines lifelines_;
  bool all_up_ = false;
  Clock::time_point started_ = Clock::now();
};

struct Captured {
  std::optional<ExitStatus> status;  ///< nothing after a timeout
  std::string output;                ///< both streams

  [[nodiscard]] bool ok() const { return status && status->ok(); }
  /// How it ended, and the last thing that it said.
  [[nodiscard]] std::string complaint() const;
};

/// The line of a job's error output that most likely names the cause of its failure, rather than
/// the launcher's remark that there was one.
std::string likely_cause(std::string_view output);

struct CaptureEvents {
  std::function<void(pid_t)> started;
  std::function<void()> running;  ///< called every few milliseconds
};

/// Runs a short command to its end. Unlike a Job, it may leave a daemon behind, unless it times
/// out.
Captured capture(Command command, Seconds timeout, const CaptureEvents& events = {});

/// The same for a Job.
Captured capture_job(std::vector<Command> commands, Seconds timeout, Ledger& ledger);

}  // namespace ibccsweep
