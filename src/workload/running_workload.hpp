#pragma once

#include <optional>

#include "support/process/job.hpp"
#include "workload/output_recorder.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

class WorkloadFailure : public Error {
 public:
  enum class Kind : std::uint8_t { failed, timed_out, abandoned };

  explicit WorkloadFailure(const std::string& reason, Kind how = Kind::failed)
      : Error(reason), kind(how) {}

  Kind kind;  ///< `abandoned` if its hosts stopped hearing from us, which is not its own fault
};

/// A workload within one trial. Its output goes to `<name>.out`, `<name>.err` and `<name>.cleanup`.
/// When the object ends, so do its processes on every host, and then its clean-up runs.
class RunningWorkload {
 public:
  /// A clean-up that fails is added to `notes`: it takes nothing from the measurement.
  RunningWorkload(const Workload& workload, const WorkloadContext& context, Strings& notes);
  RunningWorkload(const RunningWorkload&) = delete;
  RunningWorkload& operator=(const RunningWorkload&) = delete;
  ~RunningWorkload();

  [[nodiscard]] const Workload& workload() const { return workload_; }

  /// A simulated workload has no process: `start` writes its whole output.
  [[nodiscard]] bool is_simulated() const { return workload_.has_flows() && context_.simulate; }

  // These throw WorkloadFailure, and OutputLost if the results' disk fails.

  /// Starts the workload. It may be started again once it has ended.
  void start();
  /// Whether it has come to a good end by `until`. Fails once it has run for `timeout`.
  bool wait(Deadline until, Seconds timeout);
  /// Tells flows in the background to report, and waits for that.
  void request_report();

  [[nodiscard]] Seconds age() const { return Clock::now() - started_; }
  /// For background load: whether its flows are warm, or all ranks of its command have started.
  [[nodiscard]] bool has_come_up() const;
  /// Ends the workload, and makes sure that all of its output is stored.
  void finish();
  /// Ends it, and moves what it has written since it was last started to `<name>.cut`.
  void abandon_last_start();

 private:
  void clean_up();

  const Workload& workload_;
  const WorkloadContext& context_;
  Strings& notes_;
  OutputRecorder recorder_;
  Descriptor cleanup_output_;
  Command cleanup_;
  off_t note_size_ = 0;

  Clock::time_point created_ = Clock::now();
  Clock::time_point started_ = created_;
  std::pair<std::size_t, std::size_t> sizes_at_start_;  ///< of the output, and the errors
  std::optional<Job> job_;
};

/// Runs `workload` to its end, under the load of those that are `alongside` it: they are up before
/// it starts, and stay up until it has ended. Adds to `notes` what is worth knowing but no failure.
/// No process is left afterwards, and every clean-up has run. Throws WorkloadFailure.
/// Returns for how long it ran, which is the least that the others were measured for.
Seconds run_workload(const Workload& workload, const WorkloadContext& context, Strings& notes);

}  // namespace ibccsweep
