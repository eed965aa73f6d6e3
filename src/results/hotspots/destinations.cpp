#include "results/hotspots/destinations.hpp"

#include <algorithm>
#include <utility>

#include "support/value.hpp"

namespace ibccsweep {

Destinations::Destinations(const RoutedFabric& fabric, const FabricReading& reading)
    : fabric_(fabric), paths_(fabric.topology), hosts_(host_ports(fabric.topology)) {
  const auto receives_nothing = [&](PortRef host) {
    const PortSample& last_hop = reading.ports.at(peer_of(fabric.topology, host));
    return last_hop.busy && !last_hop.is_in_use() && !last_hop.waits() && !last_hop.has_marks &&
           !reading.ports.at(host).has_marks;
  };
  // If no data counter shows who receives, any host may.
  if (!std::ranges::all_of(hosts_, receives_nothing)) std::erase_if(hosts_, receives_nothing);
  std::ranges::sort(hosts_, {}, [&](PortRef host) { return peer_of(fabric.topology, host); });
  for (const PortRef host : hosts_) {
    places_[host] = lids_.size();
    lids_.push_back(raw(find_in(fabric.routes.lids, host).value_or(Lid{})));
    with_marks_.push_back(reading.ports.at(host).has_marks);
  }
  is_adaptive_ = fabric.is_adaptive || !fits_tables(reading);
}

bool Destinations::fits_tables(const FabricReading& reading) const {
  // The counters are read at different moments, and management traffic is for no host.
  constexpr double kSlack = 1.2;
  constexpr double kMostUnexplained = 0.1;
  const Topology& topology = fabric_.topology;
  std::vector<double> received;
  for (const PortRef host : hosts_) {
    const PortSample& last_hop = reading.ports.at(peer_of(topology, host));
    received.push_back(last_hop.busy ? last_hop.gbps : std::numeric_limits<double>::infinity());
  }
  double carried = 0;
  double unexplained = 0;
  for (std::size_t node = 0; node < fabric_.routes.tables.size(); ++node) {
    const auto& table = fabric_.routes.tables[node];
    if (table.empty()) continue;
    std::array<double, Routes::kNoRoute + 1> allowed{};
    for (std::size_t i = 0; i < hosts_.size(); ++i) {
      if (lids_[i] < table.size()) allowed.at(table[lids_[i]]) += received[i];
    }
    for (unsigned port = 1; port < topology.nodes[node].ports.size(); ++port) {
      const PortSample& sample = reading.ports.at({node, port});
      if (!sample.is_in_use() || !is_of_switch(topology, peer_of(topology, {node, port}))) continue;
      carried += sample.gbps;
      unexplained += std::max(sample.gbps - (kSlack * allowed.at(port)), 0.0);
    }
  }
  return unexplained <= kMostUnexplained * carried;
}

const std::vector<Destinations::Set>& Destinations::exits_of(std::size_t node) {
  const auto [entry, is_new] =
      exits_.try_emplace(node, fabric_.topology.nodes[node].ports.size(), Set(hosts_.size()));
  std::vector<Set>& sets = entry->second;
  const auto& table = fabric_.routes.tables.at(node);
  std::vector<unsigned> exits;
  std::optional<std::size_t> last_switch;
  for (std::size_t i = 0; is_new && i < hosts_.size(); ++i) {
    const std::size_t its_switch = peer_of(fabric_.topology, hosts_[i]).node;
    if (!is_adaptive_ && its_switch != node) {
      exits = {lids_[i] < table.size() ? table[lids_[i]] : Routes::kNoRoute};
    } else if (std::exchange(last_switch, its_switch) != its_switch || its_switch == node) {
      exits = paths_.exits(node, hosts_[i]);
    }
    for (const unsigned port : exits) {
      if (port < sets.size()) sets[port].set(i);
    }
  }
  return sets;
}

Destinations::Set Destinations::behind(PortRef exit, Set hosts) {
  if (is_of_switch(fabric_.topology, exit)) return hosts &= exits_of(exit.node)[exit.port];
  if (const auto own = find_in(places_, exit)) hosts.reset(*own);
  return hosts;
}

bool Destinations::leads_to(PortRef switch_port, PortRef host) {
  const auto place = find_in(places_, host);
  return place && exits_of(switch_port.node)[switch_port.port].test(*place);
}

std::vector<PortRef> Destinations::list(const Set& hosts) const {
  std::vector<PortRef> ports;
  for (auto i = hosts.find_first(); i != Set::npos; i = hosts.find_next(i)) {
    ports.push_back(hosts_[i]);
  }
  std::ranges::sort(ports);
  return ports;
}

}  // namespace ibccsweep
