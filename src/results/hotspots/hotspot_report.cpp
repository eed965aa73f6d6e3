#include "results/hotspots/hotspot_report.hpp"

#include <algorithm>
#include <numeric>

#include "support/pattern.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {

std::vector<std::size_t> HotspotReport::worst_first() const {
  std::vector<std::size_t> order(episodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t i) { return episodes[i].waiting; });
  return order;
}

std::string host_name_of(const Topology& topology, PortRef port) {
  // An adapter whose host has not named it has its maker's description.
  static const Pattern named(R"(^[A-Za-z0-9][\w.-]*(\s|$))");
  static const Pattern of_maker(R"((?i)^(MT\d+ |Mellanox |QLogic |localhost\b))");
  const Node& node = topology.nodes[port.node];
  return named.search(node.description) && !of_maker.search(node.description)
             ? std::string(node.host())
             : format_guid(topology.port(port).guid);
}

std::string hostlist_of(const Topology& topology, std::span<const PortRef> ports) {
  Strings hosts;
  for (const PortRef port : ports) hosts.push_back(host_name_of(topology, port));
  return to_hostlist(hosts);
}

}  // namespace ibccsweep
