#include "workload/flows/limits.hpp"

#include <algorithm>
#include <cmath>

namespace ibccsweep {

void check_limits(Traffic traffic, std::span<const FlowGroup> groups) {
  for (const FlowGroup& group : groups) {
    const FlowShape& shape = group.shape;
    if (traffic == Traffic::mpi && shape.service_level != groups.front().shape.service_level) {
      throw InputError(
          "an MPI process sends on one SL, but the groups {} and {} have different SLs; use "
          "`traffic: verbs`, or make one group a workload that runs alongside the other",
          groups.front().name, group.name);
    }
    if (shape.is_timed() || shape.rails > 1) {
      throw InputError(
          "only the packet model sends flows with `pause`, `rails` or `collective`; on hardware, "
          "run a benchmark as a command in place of the group {}",
          group.name);
    }
    if (traffic == Traffic::mpi && shape.queue_pairs > 1) {
      throw InputError("MPI chooses its own queue pairs; remove `qps`, or use `traffic: verbs`");
    }
    if (traffic == Traffic::perftest && shape.has_probe()) {
      throw InputError("ib_write_bw cannot time probes; remove `probe`, or use `traffic: verbs`");
    }
  }
}

std::uint64_t locked_bytes(const TrafficPlan& plan) {
  constexpr std::uint64_t kPage = 4096;
  constexpr std::uint64_t kQueueEntry = 64;
  std::vector<std::uint64_t> by_host(plan.hosts().size());
  for (const Flow& flow : plan.flows(0)) {
    const FlowShape& shape = plan.groups[flow.group].shape;
    const std::uint64_t queue = kPage + (kQueueEntry * shape.depth.value_or(kDefaultDepth));
    const std::uint64_t bytes =
        shape.has_bulk() ? shape.message_bytes + (shape.queue_pairs * queue) : kPage;
    by_host[flow.from] += bytes;
    by_host[flow.to] += bytes;
  }
  return by_host.empty() ? 0 : std::ranges::max(by_host);
}

PerftestTimes::PerftestTimes(const TrafficPlan& plan) {
  const auto whole = [&](Seconds span) {
    const double each = span.count() / static_cast<double>(plan.steps());
    return std::max(1U, static_cast<unsigned>(std::ceil(each - 1e-6)));
  };
  margin = whole(plan.warmup);
  total = whole(plan.duration) + (2 * margin);
}

Seconds sending_time(Traffic traffic, const TrafficPlan& plan) {
  if (traffic != Traffic::perftest) return plan.warmup + plan.duration;
  return Seconds(PerftestTimes(plan).total) * static_cast<double>(plan.steps());
}

}  // namespace ibccsweep
