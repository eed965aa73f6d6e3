#include "results/hotspots/watch.hpp"

#include <algorithm>

#include "results/analysis/link_rates.hpp"

namespace ibccsweep {
namespace {

using PortTotals = HotspotReport::PortTotals;

/// Over a day some host reboots or some counter is reset, and that must not make the day unknown.
/// One spoiled reading cannot hide a burst of two.
bool could_hide_an_episode(std::size_t spoiled, std::size_t readings) {
  constexpr std::size_t kOneIn = 20;
  return spoiled > 0 && (spoiled == readings || (spoiled > 1 && spoiled * kOneIn > readings));
}

void add_sending(PortTotals& totals, const PortSample& sample, double seconds) {
  if (!sample.is_in_use() && sample.held() == 0) return;
  totals.sending += seconds;
  totals.held += sample.held() * seconds;
  totals.gigabits += sample.gbps * seconds;
}

void add_sending(PortTotals& totals, const PortTotals& more) {
  totals.sending += more.sending;
  totals.held += more.held;
  totals.gigabits += more.gigabits;
}

Activity activity_of(std::string name, std::string user, const PortTotals& totals, Seconds length) {
  return {std::move(name), std::move(user), totals.sending / length.count(),
          totals.gigabits / totals.sending, totals.held / totals.sending};
}

}  // namespace

void Watch::add(const FabricReading& reading) {
  Congestion congestion(fabric_, reading);
  ++sums_.readings;
  sums_.length = reading.end;
  sums_.had_other_waiting = sums_.had_other_waiting || congestion.has_other_waiting;
  if (reading.is_blind_to_cc) ++readings_blind_to_cc_;
  if (!congestion.hotspots.empty()) {
    sums_.congested_time += reading.end - reading.start;
    sums_.is_adaptive = congestion.is_adaptive;
  }
  Bottleneck all;
  for (const Hotspot& hotspot : congestion.hotspots) all.add(hotspot.ends);
  for (const PortRef host : all.senders) {
    held_by_hotspots_ += reading.ports.at(host).held() * reading.seconds();
  }

  add_ports(reading);
  log_.add(fabric_, reading, std::move(congestion.hotspots));
  add_waiting(jobs_, log_.ended());
  if (jobs_.size() > kMostJobs) forget_least_jobs();
}

void Watch::add_waiting(TotalsByJob& jobs, std::span<const Episode> episodes) {
  for (const Episode& episode : episodes) {
    for (const auto& [job, waiting] : episode.jobs) jobs[job].waiting += waiting;
  }
}

void Watch::add_ports(const FabricReading& reading) {
  const Topology& topology = fabric_.topology;
  std::vector<PortTotals> by_job(reading.jobs->size());
  for_each_cabled_port(topology, [&](PortRef port) {
    const PortSample& sample = reading.ports.at(port);
    PortTotals& totals = sums_.totals[port];
    totals.wait_ticks += sample.wait_ticks;
    if (!sample.waiting && !sample.has_flapped) ++totals.unseen_readings;
    if (is_of_switch(topology, port)) return;
    if (sample.is_slowed) totals.slowed += reading.seconds();
    if (sample.has_marks) totals.with_marks += reading.seconds();
    // What a receiver sends are acknowledgements, and would lower the mean rate of its job.
    constexpr double kMostAcknowledgements = 0.05;
    const double received = reading.ports.at(peer_of(topology, port)).gbps;
    if (sample.held() == 0 && sample.gbps < kMostAcknowledgements * received) return;
    add_sending(totals, sample, reading.seconds());
    for (const std::size_t job : reading.jobs->at(port)) {
      add_sending(by_job[job], sample, reading.seconds());
    }
  });
  for (std::size_t job = JobMap::kNoJob + 1; job < by_job.size(); ++job) {
    if (by_job[job].sending > 0) add_sending(jobs_[reading.jobs->name(job)].ports, by_job[job]);
  }
}

void Watch::forget_least_jobs() {
  const auto importance = [](const JobTotals& job) {
    return std::pair(job.waiting.sum(), job.ports.gigabits);
  };
  std::vector<std::pair<double, double>> all;
  for (const auto& [name, job] : jobs_) all.push_back(importance(job));
  const auto quarter = all.begin() + std::ssize(all) / 4;
  std::ranges::nth_element(all, quarter);
  std::size_t spare = all.size() / 4;
  std::erase_if(jobs_, [&](const auto& job) {
    if (spare == 0 || importance(job.second) > *quarter) return false;
    --spare;
    return true;
  });
}

void Watch::list_ports(HotspotReport& report) const {
  const Topology& topology = fabric_.topology;
  for_each_cabled_port(topology, [&](PortRef port) {
    ++report.port_count;
    const PortTotals& totals = sums_.totals.at(port);
    if (could_hide_an_episode(totals.unseen_readings, sums_.readings)) {
      report.unseen.push_back(port);
    }
    if (totals.slowed > 0) report.slowed.push_back(port);
    if (totals.with_marks > 0) report.marked.push_back(port);
    const PortRef peer = peer_of(topology, port);
    if (is_degraded(topology, port) && (port < peer || !is_degraded(topology, peer))) {
      report.degraded.push_back(port);
    }
  });
}

void Watch::rank_jobs(HotspotReport& report, const TotalsByJob& jobs) {
  std::map<std::string, Episode::Waiting> users;
  for (const auto& [name, job] : jobs) {
    if (job.waiting.sum() == 0) continue;
    report.jobs.push_back({name, job.waiting});
    users[name.user] += job.waiting;
  }
  for (const auto& [user, waiting] : users) report.users.push_back({{.user = user}, waiting});
  sort_by_waiting(report.jobs);
  sort_by_waiting(report.users);
}

void Watch::sum_up(HotspotReport& report, const TotalsByJob& jobs) const {
  if (report.readings == 0) return;
  WatchSummary& summary = report.summary = {
      report.length.count(), report.congested_time / report.length,
      held_by_hotspots_ / report.length.count(), report.state() == HotspotReport::State::unknown};

  std::map<std::string, PortTotals> hosts;
  for (const PortRef port : host_ports(fabric_.topology)) {
    const PortTotals& totals = sums_.totals.at(port);
    if (totals.sending > 0) add_sending(hosts[host_name_of(fabric_.topology, port)], totals);
  }
  for (const auto& [host, totals] : hosts) {
    summary.hosts.push_back(activity_of(host, "", totals, report.length));
  }

  std::map<std::pair<std::string, std::string>, JobTotals> kinds;
  for (const auto& [name, job] : jobs) {
    JobTotals& kind = kinds[{name.user, name.name}];
    kind.waiting += job.waiting;
    add_sending(kind.ports, job.ports);
  }
  for (const auto& [key, kind] : kinds) {
    if (kind.ports.sending == 0) continue;
    summary.jobs.push_back(activity_of(key.second, key.first, kind.ports, report.length));
    summary.jobs.back().is_cause = kind.waiting.is_cause();
  }
}

HotspotReport Watch::report() const {
  HotspotReport report = sums_;
  report.topology = fabric_.topology;
  report.episodes = log_.episodes();
  report.dropped_episodes = log_.dropped();
  report.is_blind_to_cc = could_hide_an_episode(readings_blind_to_cc_, report.readings);
  list_ports(report);
  TotalsByJob jobs = jobs_;
  add_waiting(jobs, log_.going_on());
  rank_jobs(report, jobs);
  sum_up(report, jobs);
  return report;
}

}  // namespace ibccsweep
