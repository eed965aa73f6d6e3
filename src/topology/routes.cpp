#include "topology/routes.hpp"

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/value.hpp"

namespace ibccsweep {

std::vector<PortRef> Routes::path(const Topology& topology, PortRef from, PortRef to) const {
  constexpr std::size_t kMostHops = 64;
  const std::size_t lid = raw(find_in(lids, topology.port(to).guid).value_or(Lid{}));
  const auto fail = [&](const std::string& why) {
    return Error("there is no route from {} to {}: {}",
                 printable(topology.nodes[from.node].description),
                 printable(topology.nodes[to.node].description), printable(why));
  };
  if (lid == 0) throw fail("the latter has no LID");

  std::vector<PortRef> exits{from};
  while (exits.size() <= kMostHops) {
    const auto entry = topology.port(exits.back()).peer;
    if (entry == to) return exits;
    const Node& node = topology.nodes[entry.value_or(exits.back()).node];
    if (!entry || !node.is_switch()) throw fail("it ends at " + node.description);
    const auto table = tables.find(node.guid);
    if (table == tables.end()) throw fail("there is no forwarding table of " + node.description);
    const unsigned port = lid < table->second.size() ? table->second[lid] : kNoRoute;
    if (port == 0 || port >= node.ports.size()) {
      throw fail(fmt::format("{} does not forward LID {}", node.description, lid));
    }
    exits.push_back({entry->node, port});
  }
  throw fail("it runs in a circle");
}

}  // namespace ibccsweep
