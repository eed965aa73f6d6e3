#include "results/analysis/link_rates.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

constexpr unsigned kSplitLanes = 2;
/// A switch that can split its ports reports two for each: 80 on a Quantum, 128 on a Quantum-2.
constexpr std::size_t kFewestPortsIfSplit = 80;

/// The halves of a port are an odd number and the next. A whole port takes the odd one alone.
bool is_half_of_split_port(const Topology& topology, PortRef end) {
  const Node& node = topology.nodes[end.node];
  if (!node.is_switch() || node.ports.size() <= kFewestPortsIfSplit) return false;
  const bool is_second_half = end.port % 2 == 0;
  const std::size_t other_half = is_second_half ? end.port - 1 : end.port + 1;
  if (other_half >= node.ports.size() || !node.ports[other_half].peer) return is_second_half;
  return node.ports[other_half].rate.value_or(LinkRate()).lanes <= kSplitLanes;
}

/// The link to a switch's own SHARP engine has no cable.
bool has_cable_of_known_rate(const Topology& topology, const Port& port) {
  return port.peer && port.rate && !topology.nodes[port.peer->node].is_aggregation_node();
}

}  // namespace

bool is_degraded(const Topology& topology, PortRef end) {
  const Port& own = topology.port(end);
  if (!topology.nodes[end.node].is_switch() || !has_cable_of_known_rate(topology, own)) {
    return false;
  }
  const Node& far_end = topology.nodes[own.peer->node];
  const bool is_split =
      own.rate->lanes <= kSplitLanes &&
      (is_half_of_split_port(topology, end) || is_half_of_split_port(topology, *own.peer));
  // Adapters with two lanes exist, and so do four lanes beside trunks of twelve.
  const bool is_unusually_narrow =
      own.rate->lanes == 1 || (own.rate->lanes == kSplitLanes && far_end.is_switch() && !is_split);

  int faster_less_others = 0;
  for (const Port& other : topology.nodes[end.node].ports) {
    if (&other == &own || !has_cable_of_known_rate(topology, other)) continue;
    const bool is_alike = topology.nodes[other.peer->node].type == far_end.type;
    if (!is_alike && (!is_unusually_narrow || other.rate->lanes <= own.rate->lanes)) continue;
    LinkRate expected = *other.rate;
    if (is_split) expected.lanes = std::min(expected.lanes, kSplitLanes);
    faster_less_others += expected.gbps() > own.rate->gbps() ? 1 : -1;
  }
  return faster_less_others > 0;
}

std::map<std::string, std::size_t> count_rates(const Topology& topology) {
  std::map<std::string, std::size_t> links;
  for (const Node& node : topology.nodes) {
    for (const Port& port : node.ports) {
      if (port.peer) ++links[port.rate ? port.rate->text() : "unknown"];
    }
  }
  for (auto& [rate, ends] : links) ends /= 2;
  return links;
}

}  // namespace ibccsweep
