#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/process/job.hpp"
#include "support/text.hpp"
#include "workload/launch/launcher.hpp"

namespace ibccsweep {

/// Slurm, as seen from the launcher's submit host, and the one allocation that a campaign runs in.
class Slurm {
 public:
  /// What the queue says, at one moment.
  struct QueueState {
    Strings other_jobs;               ///< those that are running, as `4711 (alice)`
    std::optional<std::string> loss;  ///< why our allocation is of no more use
    std::optional<Seconds> time_left;
  };

  /// `surroundings` gives the user, modules and environment for Slurm's own commands.
  Slurm(Launcher launcher, Task surroundings, JobRegistry& jobs);

  /// Whether this machine has squeue, and a configuration for it.
  static bool is_configured_here();
  /// The job that we were started in, if any.
  static std::optional<std::string> enclosing_job();

  /// Takes the enclosing job, or else waits for `hosts`, and holds them for as long as the object
  /// lives. Returns the launcher for steps within it. Throws InputError.
  Launcher allocate(const Strings& hosts, Deadline deadline);

  // These throw Error if Slurm does not answer.

  [[nodiscard]] QueueState queue_state();
  /// Each running job as `id|user|name|hostlist`. A name may hold any character.
  [[nodiscard]] Strings running_jobs() const;
  /// Returns the `hosts` that Slurm does not know or would not allocate, each with its state.
  [[nodiscard]] Strings unusable(const Strings& hosts) const;

 private:
  [[nodiscard]] std::string ask(Strings arguments, Seconds timeout = Seconds(120)) const;
  void join_enclosing(const Strings& hosts);
  void queue_for(const Strings& hosts, Deadline deadline);
  void choose_mpi();

  Launcher launcher_;
  Task surroundings_;
  JobRegistry& jobs_;
  Descriptor salloc_output_;
  std::optional<Job> salloc_;
};

/// `2-03:04:05`, `03:04:05` or `04:05`; nothing for `UNLIMITED` and the like.
std::optional<Seconds> parse_slurm_time(std::string_view text);

/// A site's Slurm options, sorted into those for salloc and those for each srun.
struct SlurmArguments {
  Strings allocation;
  Strings step;

  explicit SlurmArguments(const Strings& arguments);
};

}  // namespace ibccsweep
