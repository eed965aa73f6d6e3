#include "run/cluster.hpp"

#include <set>

#include "process/programs.hpp"
#include "restore/fabric_lock.hpp"
#include "support/log.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

using namespace std::chrono_literals;

Cluster::Cluster(const Campaign& campaign, Ledger& ledger)
    : campaign_(campaign),
      site_(campaign.required_site()),
      ledger_(ledger),
      first_point_(campaign.sample_placeholders()),
      launcher_(site_.launcher) {
  for (const Workload& workload : campaign.workloads) {
    if (campaign.launches(workload)) launched_.push_back(&workload);
  }
  const bool minds_others = site_.fabric.kind == FabricKind::hardware && !site_.fabric.shared;
  const bool by_slurm = launcher_.kind == LauncherKind::slurm;
  if (by_slurm && (minds_others || !launched_.empty())) {
    slurm_.emplace(launcher_, site_task(campaign, first_point_), ledger);
  } else if (minds_others && minds_local_slurm(site_)) {
    try {
      (void)slurm_.emplace(Launcher(), Task(), ledger).standing();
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
  if (site_.fabric.kind == FabricKind::hardware) {
    for (const Workload* workload : launched_) rehearse(*workload);
  }
  return allocates;
}

/// A wrong user, module or host is better found before the fabric is touched.
void Cluster::rehearse(const Workload& workload) const {
  Task task = workload_task(workload, campaign_, first_point_);
  task.command.directory = "/";
  task.command.arguments = workload.has_flows()
                               ? Strings{traffic_program(campaign_, first_point_), "--version"}
                               : Strings{"true"};
  const std::string what = join(task.command.arguments, " ");
  Placement placement{campaign_.hosts_of(workload)};
  if (workload.is_launched()) {
    placement = located(workload.where, [&] { return workload.placement(site_, first_point_); });
  }
  if (launcher_.kind == LauncherKind::local) placement = {.ranks = 1};
  std::string complaint;
  try {
    const Captured result =
        capture_job(launcher_.launch(std::move(task), placement), 2min, ledger_);
    if (result.ok()) return;
    complaint = result.complaint();
  } catch (const Error& error) {
    complaint = fmt::format("failed: {}", error.what());
  }
  if (what.starts_with("ibccsweep-mpi ") && !find_program("ibccsweep-mpi")) {
    complaint += "; to build ibccsweep-mpi for this site's MPI, run ibccsweep-build-mpi";
  }
  throw InputError(workload.where, fmt::format("{} cannot be launched: a trial run of `{}` {}",
                                               workload.name, what, complaint));
}

void Cluster::check() {
  if (!slurm_) return;
  Slurm::Standing standing;
  try {
    standing = slurm_->standing();
  } catch (const Error& error) {
    throw ClusterLost("cannot ask Slurm which jobs are running: {}", error.what());
  }
  if (standing.loss) throw ClusterLost(*standing.loss);
  if (!standing.other_jobs.empty() && !site_.fabric.shared) {
    throw ClusterLost(describe_other_jobs(standing.other_jobs));
  }
  if (Slurm::enclosing_job() && standing.time_left) time_limit_ = after(*standing.time_left);
}

bool minds_local_slurm(const Site& site) {
  return site.fabric.kind == FabricKind::hardware && Slurm::is_configured_here() &&
         (!inside_emulator() || site.launcher.kind != LauncherKind::local);
}

std::string describe_other_jobs(const Strings& jobs) {
  return fmt::format(
      "other Slurm jobs are running: {}; they would suffer from the sweep, and disturb it. Wait "
      "for "
      "them, or set fabric.shared: true",
      join_some(jobs, 5));
}

}  // namespace ibccsweep
