#include "topology/routes.hpp"

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

std::vector<PortRef> Routes::path(const Topology& topology, PortRef from, PortRef to) const {
  constexpr std::size_t kMostHops = 64;
  const std::size_t lid = raw(find_in(lids, to).value_or(Lid{}));
  const auto fail = [&](const std::string& why) {
    return Error("there is no route from {} to {}: {}", topology.label(from.node),
                 topology.label(to.node), why);
  };
  if (lid == 0) throw fail("the destination has no LID");

  std::vector<PortRef> exits{from};
  while (exits.size() <= kMostHops) {
    const auto entry = topology.port(exits.back()).peer;
    if (entry == to) return exits;
    const std::size_t here = entry.value_or(exits.back()).node;
    const Node& node = topology.nodes[here];
    if (!entry || !node.is_switch()) throw fail("the path ends at " + topology.label(here));
    const auto& table = tables.at(entry->node);
    if (table.empty()) throw fail("there is no forwarding table of " + topology.label(here));
    const unsigned port = lid < table.size() ? table[lid] : kNoRoute;
    if (port == 0 || port >= node.ports.size()) {
      throw fail(fmt::format("{} does not forward LID {}", topology.label(here), lid));
    }
    exits.push_back({entry->node, port});
  }
  throw fail("the path runs in a circle");
}

Routes Routes::carried_over(const Topology& from, const Topology& to) && {
  std::map<Guid, std::size_t> places;
  for (std::size_t node = 0; node < to.nodes.size(); ++node) {
    places.emplace(to.nodes[node].guid, node);
  }
  Routes routes;
  routes.tables.resize(to.nodes.size());
  for (std::size_t node = 0; node < from.nodes.size(); ++node) {
    if (const auto place = find_in(places, from.nodes[node].guid)) {
      routes.tables[*place] = std::move(tables[node]);
    }
  }
  for (const auto& [port, lid] : lids) {
    if (const auto place = find_in(places, from.nodes[port.node].guid)) {
      routes.lids[{*place, port.port}] = lid;
    }
  }
  return routes;
}

std::string write_route_dump(const Topology& topology, const Routes& routes) {
  std::string text;
  for (std::size_t node = 0; node < routes.tables.size(); ++node) {
    const auto& table = routes.tables[node];
    if (table.empty()) continue;
    text += fmt::format("Unicast lids [0-{}] of switch guid {}:\n", table.size() - 1,
                        format_guid(topology.nodes[node].guid));
    for (const auto& [port, lid] : routes.lids) {
      if (port.port == 0 || raw(lid) >= table.size() || table[raw(lid)] == Routes::kNoRoute) {
        continue;
      }
      text += fmt::format("{:#06x} {:03} # portguid {}\n", raw(lid), table[raw(lid)],
                          format_guid(topology.port(port).guid));
    }
    text += fmt::format("{} lids dumped\n", table.size() - 1);
  }
  return text;
}

std::string Routes::hash() const {
  Strings digests;
  for (const auto& table : tables) {
    if (!table.empty()) digests.push_back(digest(std::string(table.begin(), table.end())));
  }
  std::ranges::sort(digests);
  return digest(join(digests, ""));
}

}  // namespace ibccsweep
