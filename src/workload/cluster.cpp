#include "workload/cluster.hpp"

#include <set>

#include "fabric/restore/fabric_lock.hpp"
#include "support/log.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

Cluster::Cluster(const Campaign& campaign, JobRegistry& jobs)
    : campaign_(campaign), site_(campaign.required_site()), launcher_(site_.launcher) {
  for (const Workload& workload : campaign.workloads) {
    if (campaign.launches(workload)) launched_.push_back(&workload);
  }
  const bool minds_others = !site_.simulates_flows() && !site_.fabric.shared;
  const bool by_slurm = launcher_.kind == LauncherKind::slurm;
  if (by_slurm && (minds_others || !launched_.empty())) {
    slurm_.emplace(launcher_, site_task(campaign, campaign.sample_placeholders()), jobs);
  } else if (minds_others && asks_local_slurm(site_)) {
    try {
      (void)slurm_.emplace(Launcher(), Task(), jobs).queue_state();
    } catch (const Error& error) {
      slurm_.reset();
      log::warning("cannot tell whether Slurm jobs are running: {}", error.what());
    }
  }
  try {
    check();
  } catch (const ClusterLost& lost) {
    throw InputError(lost.what());
  }
}

bool Cluster::open(Deadline deadline) {
  const bool allocates = launcher_.kind == LauncherKind::slurm && !launched_.empty();
  if (allocates && slurm_) {
    std::set<std::string> hosts(site_.hosts.begin(), site_.hosts.end());
    for (const Workload* workload : launched_) {
      const Strings own = campaign_.hosts_of(*workload);
      hosts.insert(own.begin(), own.end());
    }
    launcher_ = slurm_->allocate({hosts.begin(), hosts.end()}, deadline);
    check();
  }
  return allocates;
}

void Cluster::check() {
  if (!slurm_) return;
  Slurm::QueueState queue_state;
  try {
    queue_state = slurm_->queue_state();
  } catch (const Error& error) {
    throw ClusterLost("cannot ask Slurm which jobs are running: {}", error.what());
  }
  if (queue_state.loss) throw ClusterLost(*queue_state.loss);
  if (!queue_state.other_jobs.empty() && !site_.fabric.shared) {
    throw ClusterLost(describe_other_jobs(queue_state.other_jobs));
  }
  if (Slurm::enclosing_job() && queue_state.time_left) time_limit_ = after(*queue_state.time_left);
}

bool asks_local_slurm(const Site& site) {
  return site.fabric.is_attached() && Slurm::is_configured_here() &&
         (!inside_emulator() || site.launcher.kind != LauncherKind::local);
}

std::string describe_other_jobs(const Strings& jobs) {
  return fmt::format(
      "other Slurm jobs are running: {}; the sweep could slow them down, and they would disturb "
      "its measurements. Wait for them to end, or set fabric.shared: true",
      join_some(jobs, 5));
}

}  // namespace ibccsweep
