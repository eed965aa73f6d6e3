#include <set>

#include "fabric/mad/subnet.hpp"
#include "support/error.hpp"

namespace ibccsweep {

Routes read_routes(const MadPort& port, const Subnet& subnet) {
  constexpr unsigned kLidsPerBlock = 64;
  Routes routes;
  routes.tables.resize(subnet.topology.nodes.size());
  std::set<unsigned> blocks;
  for (const EndPort& end : subnet.ports) {
    routes.lids[end.ref] = end.lid;
    if (!end.is_switch()) blocks.insert(raw(end.lid) / kLidsPerBlock);
  }

  std::vector<Request> requests;
  for (const EndPort& end : subnet.ports) {
    if (!end.is_switch()) continue;
    requests.clear();
    for (const unsigned block : blocks) {
      requests.push_back(port.get(end.path, end.guid, attribute::kForwardingTable, block));
    }
    auto& table = routes.tables[end.ref.node];
    const auto replies = port.exchange(requests);
    for (auto reply = replies.begin(); const unsigned block : blocks) {
      if (!reply->ok()) throw Error("cannot read the forwarding table of {}", end.name());
      const auto entries = std::span(reply++->mad.bytes).subspan(Mad::kData, kLidsPerBlock);
      table.resize(std::size_t{block} * kLidsPerBlock, Routes::kNoRoute);
      table.insert(table.end(), entries.begin(), entries.end());
    }
  }
  return routes;
}

}  // namespace ibccsweep
