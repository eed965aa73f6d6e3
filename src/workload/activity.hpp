#pragma once

#include <optional>

#include "process/job.hpp"
#include "workload/stage.hpp"

namespace ibccsweep {

class WorkloadFailure : public Error {
 public:
  explicit WorkloadFailure(const std::string& reason, bool out_of_time = false)
      : Error(reason), timed_out(out_of_time) {}

  bool timed_out;
};

/// A workload within one trial. Its output goes to `<name>.out`, `<name>.err` and `<name>.cleanup`.
/// When the object ends, so do its processes on every host, and then its clean-up runs.
class Activity {
 public:
  /// A clean-up that fails is added to `notes`: it takes nothing from the measurement.
  Activity(const Workload& workload, const Stage& stage, Strings& notes);
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();

  [[nodiscard]] const Workload& workload() const { return workload_; }

  // These throw WorkloadFailure.

  /// Also starts it again.
  void start();
  /// Whether it has come to a good end by `until`. Fails once it has run for `timeout`.
  bool wait(Deadline until, Seconds timeout);
  /// Tells flows in the background to report, and waits for that.
  void dismiss();

  [[nodiscard]] Seconds age() const { return Clock::now() - started_; }
  [[nodiscard]] std::string output() const;
  /// Ends it, and drops what it has written since it was last started.
  void abandon_last_start();

 private:
  void clean_up();

  const Workload& workload_;
  const Stage& stage_;
  Strings& notes_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor cleanup_output_;
  Command cleanup_;
  off_t debt_ = 0;

  Clock::time_point created_ = Clock::now();
  Clock::time_point started_;
  std::pair<off_t, off_t> sizes_at_start_;
  std::optional<Job> job_;
};

}  // namespace ibccsweep
