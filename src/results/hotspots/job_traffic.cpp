#include "results/hotspots/job_traffic.hpp"

#include <algorithm>
#include <cmath>

namespace ibccsweep {
namespace {

constexpr std::size_t kNoJob = JobMap::kNoJob;
/// A link takes from many if it carries this multiple of what one of its senders sends.
constexpr double kFanIn = 1.5;

}  // namespace

void unite(std::vector<PortRef>& ports, const std::vector<PortRef>& more) {
  std::vector<PortRef> both;
  std::ranges::set_union(ports, more, std::back_inserter(both));
  ports = std::move(both);
}

void Bottleneck::add(const Bottleneck& other) {
  gbps += other.gbps;
  unite(senders, other.senders);
  unite(receivers, other.receivers);
}

JobTraffic::JobTraffic(const Topology& topology, const FabricReading& reading)
    : topology_(topology), reading_(reading), surplus_(reading.jobs->size()) {
  // Ports are not read at the same instant, so a job's own traffic does not quite cancel out.
  constexpr double kReadingError = 0.03;
  std::vector<double> in(surplus_.size());
  std::vector<double> out(surplus_.size());
  for (const PortRef host : host_ports(topology)) {
    if (reading.ports.at(host).is_in_use()) sending_.push_back(host);
    for (const std::size_t job : reading.jobs->at(host)) {
      in[job] += received(host);
      out[job] += sent(host);
    }
  }
  double imports = 0;
  for (std::size_t job = kNoJob + 1; job < surplus_.size(); ++job) {
    const double surplus = out[job] - in[job];
    if (std::abs(surplus) > kReadingError * std::min(in[job], out[job])) surplus_[job] = surplus;
    imports += std::max(-surplus_[job], 0.0);
  }
  between_jobs_ = std::max(imports - out[kNoJob], 0.0);
  among_others_ = std::max(out[kNoJob] - imports, 0.0);
}

std::map<std::size_t, Supply> JobTraffic::supplies(const Bottleneck& bottleneck) const {
  struct Ends {
    double sent = 0;
    double senders = 0;
    double received = 0;
  };
  std::map<std::size_t, Ends> by_job{{kNoJob, {}}};
  for (const PortRef host : bottleneck.senders.empty() ? sending_ : bottleneck.senders) {
    for (const std::size_t job : reading_.jobs->at(host)) {
      by_job[job].sent += sent(host);
      ++by_job[job].senders;
    }
  }
  for (const PortRef host : bottleneck.receivers) {
    for (const std::size_t job : reading_.jobs->at(host)) by_job[job].received += received(host);
  }
  const auto imports = [&](std::size_t job) {
    return std::clamp(-surplus_[job], 0.0, by_job[job].received);
  };
  double all_imports = 0;
  for (const auto& [job, ends] : by_job) all_imports += imports(job);
  const Ends outside = by_job[kNoJob];
  const double room_for_exports = outside.received + std::min(all_imports, between_jobs_);

  std::map<std::size_t, Supply> supplies;
  for (const auto& [job, ends] : by_job) {
    const double writes = std::min(std::clamp(surplus_[job], 0.0, room_for_exports), ends.sent);
    const double reads = std::min(imports(job), outside.sent);
    const double gbps = job == kNoJob ? std::min({ends.sent, ends.received, among_others_})
                                      : std::min(ends.sent, ends.received + writes) + reads;
    if (gbps == 0) continue;
    supplies[job] = {gbps, 2 * (writes + reads) > gbps, 2 * reads > gbps,
                     ends.sent / std::max(ends.senders, 1.0)};
  }
  return supplies;
}

double JobTraffic::whole_supply(const Bottleneck& bottleneck) const {
  double sum = 0;
  for (const auto& [job, supply] : supplies(bottleneck)) sum += supply.gbps;
  return sum;
}

bool JobTraffic::gathers(const Bottleneck& bottleneck) const {
  return std::ranges::any_of(supplies(bottleneck.with_any_sender()), [&](const auto& each) {
    const auto& [job, supply] = each;
    return job != kNoJob && !supply.is_io && 2 * supply.gbps >= bottleneck.gbps &&
           bottleneck.gbps >= kFanIn * supply.sender_gbps;
  });
}

bool JobTraffic::takes_from_many(const Bottleneck& bottleneck) const {
  Supply most;
  for (const auto& [job, supply] : supplies(bottleneck)) {
    if (supply.gbps > most.gbps) most = supply;
  }
  return most.gbps > 0 && (most.is_io || bottleneck.gbps >= kFanIn * most.sender_gbps);
}

std::vector<std::size_t> JobTraffic::main_senders(const Bottleneck& bottleneck) const {
  constexpr double kGoodPart = 0.25;
  std::map<std::size_t, double> by_job;
  for (const PortRef host : bottleneck.senders) {
    for (const std::size_t job : reading_.jobs->at(host)) by_job[job] += sent(host);
  }
  std::vector<std::size_t> jobs;
  for (const auto& [job, gbps] : by_job) {
    if (job != kNoJob && gbps >= kGoodPart * bottleneck.gbps) jobs.push_back(job);
  }
  return jobs;
}

bool JobTraffic::is_funnel(const Bottleneck& bottleneck) const {
  constexpr double kMostly = 0.6;
  constexpr double kFarMore = 2.5;
  double most = 0;
  for (const PortRef host : bottleneck.receivers) {
    const bool is_full = reading_.ports.at(peer_of(topology_, host)).busy >= PortSample::kFull;
    if (is_full || received(host) > kFarMore * sent(host)) most = std::max(most, received(host));
  }
  return std::ranges::count_if(bottleneck.senders, [&](PortRef host) {
           return reading_.ports.at(host).held() >= kMostly && kFarMore * sent(host) < most;
         }) > 1;
}

bool JobTraffic::exchange_data(std::span<const PortRef> hosts) const {
  // Each host has a vote by how long it is held up, so that a few fast ones do not decide.
  double votes = 0;
  for (const PortRef host : hosts) {
    votes += reading_.ports.at(host).held() * (3 * received(host) > sent(host) ? 1 : -1);
  }
  return votes > 0;
}

Blame Blame::of(const std::map<std::size_t, Supply>& supplies, double gbps, Link link) {
  // These are shares of the bottleneck's traffic. The first is well above the counters' errors.
  constexpr double kOfReceiver = 0.1;
  constexpr double kIoOfSharedLink = 0.3;
  constexpr double kOfSharedLink = 0.6;
  // A job that adds a trickle to a checkpoint of another is a victim of that checkpoint.
  constexpr double kOfGreatestCause = 1.0 / 3;

  double all = 0;
  for (const auto& [job, supply] : supplies) all += supply.gbps;
  const auto proven = [&](const Supply& supply) {
    return std::min(supply.gbps, gbps - (all - supply.gbps));
  };
  double greatest = 0;
  double largest_supply = 0;
  for (const auto& [job, supply] : supplies) {
    greatest = std::max(greatest, proven(supply));
    largest_supply = std::max(largest_supply, supply.gbps);
  }

  Blame blame;
  double sum = 0;
  for (const auto& [job, supply] : supplies) {
    const double of_link = supply.is_io ? kIoOfSharedLink : kOfSharedLink;
    const bool may_just_share =
        link == Link::between_switches || (link == Link::funnel && !supply.is_io);
    const double needed = (may_just_share ? of_link : kOfReceiver) * gbps;
    if (job == kNoJob) continue;
    if (proven(supply) >= std::max(needed, kOfGreatestCause * greatest)) {
      sum += blame.causes[job] = proven(supply);
      blame.is_by_reads = blame.is_by_reads || supply.is_read;
    } else if (supply.gbps >= std::min(needed, kOfGreatestCause * largest_supply)) {
      blame.suspects.push_back(job);
    }
  }
  for (auto& [job, share] : blame.causes) share /= sum;
  if (!blame.causes.empty()) blame.suspects.clear();
  return blame;
}

}  // namespace ibccsweep
