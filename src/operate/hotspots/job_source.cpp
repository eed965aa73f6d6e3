#include "operate/hotspots/job_source.hpp"

#include "support/log.hpp"
#include "topology/hostlist.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {

JobSource::JobSource(const Campaign& campaign, std::optional<Path> list)
    : given_ports_(campaign.required_site().ports), list_(std::move(list)) {
  const Launcher& launcher = campaign.required_site().launcher;
  if (list_) {
    std::error_code ignored;
    list_written_ = last_write_time(*list_, ignored);
    const auto jobs = read_job_list(load_source(*list_));
    running_ = {jobs.begin(), jobs.end()};
    return;
  }
  if (launcher.kind == LauncherKind::slurm) {
    Task surroundings = site_task(campaign, campaign.sample_placeholders());
    // The user who runs test traffic may not be allowed to see the jobs of others.
    if (launcher.submits_here()) surroundings.user.clear();
    slurm_.emplace(launcher, std::move(surroundings), processes_);
  } else if (Slurm::is_configured_here()) {
    slurm_.emplace(Launcher(), Task(), processes_);
  }
}

void JobSource::refresh() {
  // A busy slurmctld gets at most two questions in a second, and a tenth of the time.
  constexpr Seconds kLeastRest(0.5);
  constexpr double kRestAfterAnswer = 9;
  const auto start = Clock::now();
  try {
    if (list_ && is_regular_file(*list_) &&
        std::exchange(list_written_, last_write_time(*list_)) != last_write_time(*list_)) {
      const auto jobs = read_job_list(load_source(*list_));
      running_ = {jobs.begin(), jobs.end()};
    }
    if (!slurm_) return;
    running_.clear();
    for (const std::string& job : slurm_->running_jobs()) running_.insert(RunningJob::parse(job));
  } catch (const std::runtime_error& error) {
    // Old jobs would be blamed for what new ones do on their hosts.
    running_.clear();
    const std::string cause(split(error.what(), '\n').front());
    if (std::exchange(failure_, cause).empty()) {
      log::warning("cannot tell which jobs run: {}", cause);
    }
  }
  next_question_ = after(std::max<Seconds>(kLeastRest, kRestAfterAnswer * (Clock::now() - start)));
}

std::shared_ptr<const JobMap> JobSource::since_last_call(const WatchedFabric& fabric) {
  constexpr std::size_t kMostUnknownHosts = 1000;
  std::set<RunningJob> jobs = running_;
  refresh();
  jobs.insert(running_.begin(), running_.end());
  if (std::exchange(mapped_changes_, fabric.changes()) == fabric.changes() &&
      jobs == mapped_jobs_) {
    return map_;
  }
  mapped_jobs_ = std::move(jobs);
  map_ = std::make_shared<const JobMap>(std::vector(mapped_jobs_.begin(), mapped_jobs_.end()),
                                        HostIndex(fabric.routed().topology, given_ports_));
  for (const std::string& host : map_->unknown_hosts()) {
    if (unknown_hosts_.size() < kMostUnknownHosts) unknown_hosts_.insert(host);
  }
  return map_;
}

Strings JobSource::notes() const {
  Strings notes;
  if (!failure_.empty()) {
    notes.push_back(fmt::format("In some readings the jobs were unknown: {}", failure_));
  }
  if (!unknown_hosts_.empty()) {
    notes.push_back(
        fmt::format("Jobs ran on hosts that no adapter is named after: {}. If they are on this "
                    "fabric, give their "
                    "GUIDs under `ports` in the site file.",
                    shortened(to_hostlist({unknown_hosts_.begin(), unknown_hosts_.end()}), 200)));
  }
  return notes;
}

}  // namespace ibccsweep
