#include "traffic/flow_end.hpp"

#include <map>

#include "workload/flows/rails.hpp"

namespace ibccsweep {
namespace {

/// Gives each end of a collective its place. The ends of one group are next to each other.
void place_in_collectives(const TrafficPlan& plan, const Strings& hosts, std::size_t rank,
                          std::vector<FlowEnd>& ends) {
  std::map<std::string, std::size_t> ranks;
  std::size_t first = 0;
  for (std::size_t index = 0; index < ends.size(); ++index) {
    FlowEnd& end = ends[index];
    if (!end.shape.collective || !end.shape.has_bulk()) continue;
    if (index == 0 || ends[index - 1].flow.group != end.flow.group) {
      first = index;
      ranks.clear();
      for (const std::string& member : plan.groups[end.flow.group].members()) {
        ranks.emplace(member, ranks.size());
      }
    }
    end.place = CollectivePlace{.round = {*end.shape.collective, ranks.size()},
                                .rank = ranks.at(hosts[rank]),
                                .peer = ranks.at(hosts[end.peer()]),
                                .first_end = first};
  }
}

}  // namespace

void FlowEnd::join_partition(const PartitionTable& own, const PartitionTable& peers) {
  const PartitionTable& sender = sends ? own : peers;
  const PartitionTable& receiver = sends ? peers : own;
  const auto shared = choose_partition(sender, receiver);
  if (!shared) {
    throw Error(
        "{}: the two ports{} share no partition of which either is a full member. The sender's "
        "P_Keys are {}, and the receiver's are {}. Make the test hosts full members of one "
        "partition in the subnet manager's partitions.conf",
        label, rails > 1 ? fmt::format(" of rail {}", partition_indices.size() + 1) : "",
        sender.text(), receiver.text());
  }
  partition_indices.push_back(sends ? shared->sender_index : shared->receiver_index);
}

std::vector<FlowEnd> flow_ends(const TrafficPlan& plan, std::span<const Flow> flows,
                               std::size_t rank, std::span<const unsigned> ports) {
  const Strings hosts = plan.hosts();
  const std::vector<unsigned> rails = rails_of_flows(plan, flows, ports);
  std::vector<FlowEnd> ends;
  for (std::size_t number = 0; number < flows.size(); ++number) {
    const Flow& flow = flows[number];
    if (flow.from != rank && flow.to != rank) continue;
    ends.push_back({number, flow, plan.groups[flow.group].shape, flow.from == rank,
                    hosts[flow.from] + " -> " + hosts[flow.to], rails[number]});
  }
  place_in_collectives(plan, hosts, rank, ends);
  return ends;
}

}  // namespace ibccsweep
