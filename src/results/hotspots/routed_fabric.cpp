#include "results/hotspots/routed_fabric.hpp"

namespace ibccsweep {

std::vector<std::size_t> RoutedFabric::update(const Topology& seen) {
  std::map<Guid, std::size_t> known;
  for (const Node& node : topology.nodes) known.emplace(node.guid, known.size());
  std::vector<std::size_t> places;
  for (const Node& node : seen.nodes) {
    const auto [entry, is_new] = known.emplace(node.guid, topology.nodes.size());
    places.push_back(entry->second);
    std::vector<Port> ports = is_new ? std::vector<Port>() : topology.nodes[entry->second].ports;
    ports.resize(std::max(ports.size(), node.ports.size()));
    Node& own = is_new ? topology.nodes.emplace_back(node) : topology.nodes[entry->second] = node;
    own.ports = std::move(ports);
  }
  for (std::size_t node = 0; node < seen.nodes.size(); ++node) {
    for (unsigned number = 0; number < seen.nodes[node].ports.size(); ++number) {
      Port port = seen.port({node, number});
      if (number > 0 && !port.peer) continue;
      if (port.peer) port.peer->node = places[port.peer->node];
      const PortRef here{places[node], number};
      // If a cable was moved, its old far end must not go on pointing here.
      const auto old = topology.port(here).peer;
      if (old && old != port.peer && topology.port(*old).peer == here) {
        topology.port(*old).peer.reset();
      }
      topology.port(here) = port;
    }
  }
  routes.tables.resize(topology.nodes.size());
  return places;
}

void RoutedFabric::update(const Topology& seen, Routes seen_routes) {
  const Routes latest = std::move(seen_routes).carried_over(seen, topology);
  for (const auto& [port, lid] : latest.lids) routes.lids[port] = lid;
  for (std::size_t node = 0; node < latest.tables.size(); ++node) {
    auto& table = routes.tables[node];
    table.resize(std::max(table.size(), latest.tables[node].size()), Routes::kNoRoute);
    for (std::size_t lid = 0; const std::uint8_t exit : latest.tables[node]) {
      if (exit != Routes::kNoRoute) table[lid] = exit;
      ++lid;
    }
  }
}

}  // namespace ibccsweep
