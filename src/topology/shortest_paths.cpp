#include "topology/shortest_paths.hpp"

#include <algorithm>

#include "support/signals.hpp"

namespace ibccsweep {
namespace {

constexpr std::uint8_t kOutOfReach = 255;

}  // namespace

const std::vector<std::uint8_t>& ShortestPaths::hops_to(std::size_t node) {
  const auto [entry, is_new] = hops_.try_emplace(node, topology_.nodes.size(), kOutOfReach);
  std::vector<std::uint8_t>& hops = entry->second;
  if (!is_new) return hops;
  hops[node] = 0;
  std::vector<std::size_t> reached{node};
  for (std::size_t next = 0; next < reached.size() && hops[reached[next]] + 1 < kOutOfReach;
       ++next) {
    for (const Port& port : topology_.nodes[reached[next]].ports) {
      if (!port.peer || !topology_.nodes[port.peer->node].is_switch() ||
          hops[port.peer->node] != kOutOfReach) {
        continue;
      }
      hops[port.peer->node] = hops[reached[next]] + 1;
      reached.push_back(port.peer->node);
    }
  }
  return hops;
}

std::vector<unsigned> ShortestPaths::exits(std::size_t node, PortRef to) {
  const auto last = topology_.port(to).peer;
  if (!last || !topology_.nodes[last->node].is_switch()) return {};
  if (last->node == node) return {last->port};
  const auto& hops = hops_to(last->node);
  const auto& ports = topology_.nodes[node].ports;
  std::vector<unsigned> numbers;
  for (unsigned number = 1; number < ports.size(); ++number) {
    if (ports[number].peer && hops[ports[number].peer->node] + 1 == hops[node]) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

bool ShortestPaths::connects(PortRef from, PortRef to) {
  const auto entry = topology_.port(from).peer;
  return entry == to ||
         (entry && topology_.nodes[entry->node].is_switch() && !exits(entry->node, to).empty());
}

Routes minhop_routes(const Topology& topology) {
  std::vector<PortRef> destinations = topology.end_ports();
  std::erase_if(destinations, [](PortRef end) { return end.port == 0; });
  if (destinations.size() > kHighestLid) {
    throw InputError("a subnet has LIDs for at most 49,151 ports");
  }
  std::ranges::sort(destinations, {}, [&](PortRef end) { return topology.port(end).peer; });

  Routes routes;
  routes.tables.resize(topology.nodes.size());
  for (std::size_t lid = 0; const PortRef end : destinations) {
    routes.lids[end] = static_cast<Lid>(++lid);
  }

  ShortestPaths paths(topology);
  for (std::size_t node = 0; node < topology.nodes.size(); ++node) {
    if (!topology.nodes[node].is_switch()) continue;
    throw_if_interrupted();
    auto& table = routes.tables[node] = {Routes::kNoRoute};
    std::vector<unsigned> uses(topology.nodes[node].ports.size());
    std::vector<unsigned> exits;
    std::optional<std::size_t> last_switch;
    for (const PortRef end : destinations) {
      // All ports behind another switch have the same ways, and follow each other here.
      const std::size_t its_switch = topology.port(end).peer.value_or(end).node;
      if (std::exchange(last_switch, its_switch) != its_switch || its_switch == node) {
        exits = paths.exits(node, end);
      }
      const auto least =
          std::ranges::min_element(exits, {}, [&](unsigned port) { return uses[port]; });
      table.push_back(least == exits.end() ? Routes::kNoRoute : static_cast<std::uint8_t>(*least));
      if (least != exits.end()) ++uses[*least];
    }
  }
  return routes;
}

}  // namespace ibccsweep
