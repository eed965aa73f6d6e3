#pragma once

#include <optional>

#include "campaign/campaign.hpp"
#include "workload/launch/slurm.hpp"

namespace ibccsweep {

/// The allocation has ended, or other people's jobs have come. The trial is not to blame.
class ClusterLost : public Error {
 public:
  using Error::Error;
};

/// The hosts that a campaign's jobs run on, for as long as the run lasts.
class Cluster {
 public:
  /// Changes nothing. Throws InputError if other people's jobs are running, and the site is not
  /// shared.
  Cluster(const Campaign& campaign, JobRegistry& jobs);

  /// Gets the allocation. Returns whether that may have taken long. Throws InputError.
  bool open(Deadline deadline);

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  /// When Slurm will end the job that we run in, and us with it.
  [[nodiscard]] std::optional<Deadline> time_limit() const { return time_limit_; }

  /// Throws ClusterLost if the allocation has gone, or other people's jobs have come.
  void check();

 private:
  const Campaign& campaign_;
  const Site& site_;

  std::vector<const Workload*> launched_;
  Launcher launcher_;
  std::optional<Slurm> slurm_;
  std::optional<Deadline> time_limit_;
};

/// Whether to ask this host's Slurm for other people's jobs even though our own jobs do not use
/// Slurm. A sweep would slow those jobs all the same.
bool asks_local_slurm(const Site& site);

/// Returns the message for a site that is not `shared` and has other people's jobs running.
std::string describe_other_jobs(const Strings& jobs);

}  // namespace ibccsweep
