#include "workload/flows/limits.hpp"

#include <algorithm>
#include <cmath>

#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

void check_mpi_limits(const FlowGroup& group, const FlowGroup& first) {
  const FlowShape& shape = group.shape;
  if (shape.service_level != first.shape.service_level) {
    throw InputError(
        "an MPI process sends on one SL, but the groups {} and {} have different SLs; use "
        "`traffic: verbs`, or make one group a workload that runs alongside the other",
        first.name, group.name);
  }
  if (shape.queue_pairs > 1 && !shape.collective) {
    throw InputError(
        "MPI cannot keep a flow's messages on queue pairs of their own; remove `qps` from the "
        "group {}, or use `traffic: verbs`",
        group.name);
  }
  if (shape.queue_pairs > kMostMpiConnections) {
    throw InputError(
        "under MPI a collective can have up to {} queue pairs; lower `qps` in the group {}, or use "
        "`traffic: verbs`",
        kMostMpiConnections, group.name);
  }
}

void check_perftest_limits(const FlowGroup& group) {
  const auto refuse = [&](std::string_view action, std::string_view key) {
    throw InputError(
        "ib_write_bw cannot {}; remove `{}` from the group {}, or use `traffic: verbs`", action,
        key, group.name);
  };
  if (group.shape.collective) refuse("run a collective", "collective");
  if (group.shape.pause) refuse("rest between messages", "pause");
  if (group.shape.rails > 1) refuse("send on several rails", "rails");
  if (group.shape.has_probe()) refuse("time probes", "probe");
}

/// What each end of one of the group's flows locks.
std::uint64_t locked_by_flow(const FlowGroup& group, std::size_t members, unsigned rails) {
  constexpr std::uint64_t kPage = 4096;
  constexpr std::uint64_t kQueueEntry = 64;
  const FlowShape& shape = group.shape;
  if (!shape.has_bulk()) return kPage;
  std::uint64_t messages = shape.message_bytes * rails;
  std::uint64_t entries = send_depth(shape);
  if (shape.collective) {
    const CollectiveRound round{*shape.collective, members};
    messages = round.message_bytes(shape.message_bytes);
    entries += receive_depth(round);
  }
  return messages + ((kPage + (kQueueEntry * entries)) * shape.queue_pairs * rails);
}

}  // namespace

void check_limits(Traffic traffic, std::span<const FlowGroup> groups) {
  for (const FlowGroup& group : groups) {
    if (traffic == Traffic::mpi) check_mpi_limits(group, groups.front());
    if (traffic == Traffic::perftest) check_perftest_limits(group);
  }
}

unsigned send_depth(const FlowShape& shape) {
  return shape.is_timed() ? 1 : shape.depth.value_or(kDefaultDepth);
}

unsigned receive_depth(const CollectiveRound& round) {
  // In a ring, a rank can be a whole lap ahead of the next one. In the other collectives, a rank
  // sends each peer one message in a round, and can be one round ahead.
  const bool is_ring =
      round.collective == Collective::allreduce || round.collective == Collective::allgather;
  return is_ring ? static_cast<unsigned>(round.ranks) : 2;
}

std::uint64_t locked_bytes(const TrafficPlan& plan) {
  std::vector<unsigned> ports = wanted_rails(plan);
  std::ranges::replace(ports, FlowShape::kAllRails, 1U);
  std::vector<std::size_t> members;
  for (const FlowGroup& group : plan.groups) members.push_back(group.members().size());
  const std::vector<Flow> flows = plan.flows(0);
  const std::vector<unsigned> rails = rails_of_flows(plan, flows, ports);
  std::vector<std::uint64_t> by_host(ports.size());
  for (std::size_t i = 0; i < flows.size(); ++i) {
    const Flow& flow = flows[i];
    const std::uint64_t bytes =
        locked_by_flow(plan.groups[flow.group], members[flow.group], rails[i]);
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
