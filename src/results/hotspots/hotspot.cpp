#include "results/hotspots/hotspot.hpp"

#include <algorithm>

namespace ibccsweep {

bool mostly_overlap(const std::vector<PortRef>& one, const std::vector<PortRef>& other) {
  std::vector<PortRef> shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return !shared.empty() && 2 * shared.size() >= std::min(one.size(), other.size());
}

bool Hotspot::is_certain() const {
  const CongestionTree& first = trees.front();
  return first.cause == CongestionTree::Cause::degraded_link ||
         (first.is_traced() && first.sample.busy >= PortSample::kFull);
}

double Hotspot::held_adapters(const FabricReading& reading) const {
  double sum = 0;
  for (const PortRef host : ends.senders) sum += reading.ports.at(host).held();
  return sum;
}

bool Hotspot::is_caused_by(std::span<const std::size_t> jobs) const {
  return std::ranges::any_of(jobs, [&](std::size_t job) { return blame.causes.contains(job); });
}

void Hotspot::add(Hotspot other) {
  const double all = std::max(ends.gbps + other.ends.gbps, 1e-9);
  if (blame.causes.empty()) {
    if (!other.blame.causes.empty() || blame.suspects.empty()) blame = std::move(other.blame);
  } else if (!other.blame.causes.empty()) {
    blame.is_by_reads = blame.is_by_reads || other.blame.is_by_reads;
    for (auto& [job, share] : blame.causes) share *= ends.gbps / all;
    for (const auto& [job, share] : other.blame.causes) {
      blame.causes[job] += share * other.ends.gbps / all;
    }
  }
  ends.add(other.ends);
  std::ranges::move(other.trees, std::back_inserter(trees));
}

}  // namespace ibccsweep
