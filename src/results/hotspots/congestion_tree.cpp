#include "results/hotspots/congestion_tree.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "results/hotspots/destinations.hpp"

namespace ibccsweep {
namespace {

/// Whether senders may be held up through a switch's port that does not count as waiting. Its wait
/// counter may tell nothing, and adaptive routing shares the waiting out among many ports.
bool may_relay(const PortSample& sample, bool is_root_marking) {
  constexpr double kLeastWaiting = PortSample::kWaiting / 10;
  return (is_root_marking || sample.waiting.value_or(1) >= kLeastWaiting) &&
         (!sample.busy || sample.is_in_use() || sample.waiting > 0);
}

/// The root and then other ports, each with the hosts that it reaches through the root.
using Reached = std::vector<std::pair<PortRef, Destinations::Set>>;

/// A switch has a route for every host, but static routes bring it packets for only some of them.
Destinations::Set receivers_of_senders(const Reached& reached, const Topology& topology) {
  const Destinations::Set& of_root = reached.front().second;
  Destinations::Set of_senders(of_root.size());
  for (const auto& [port, hosts] : reached) {
    if (!is_of_switch(topology, port)) of_senders |= hosts;
  }
  return of_senders.any() ? of_senders : of_root;
}

std::vector<PortRef> adapters_in(const CongestionTree& tree, const Topology& topology) {
  std::vector<PortRef> ports{tree.root};
  for (const auto& victim : tree.victims) ports.push_back(victim.port);
  std::erase_if(ports, [&](PortRef port) { return is_of_switch(topology, port); });
  std::ranges::sort(ports);
  return ports;
}

std::optional<PortRef> only_receiver(const Bottleneck& ends, const Topology& topology,
                                     const FabricReading& reading) {
  constexpr double kAboutAll = 0.8;
  const auto gets_all = [&](PortRef host) {
    return reading.ports.at(peer_of(topology, host)).gbps > kAboutAll * ends.gbps;
  };
  if (std::ranges::count_if(ends.receivers, gets_all) != 1) return std::nullopt;
  return *std::ranges::find_if(ends.receivers, gets_all);
}

}  // namespace

CongestionTree CongestionTree::grow(PortRef root, Cause cause, const Topology& topology,
                                    const FabricReading& reading, Destinations& destinations) {
  CongestionTree tree{root, reading.ports.at(root), cause};
  const Destinations::Set receivers = destinations.behind(root, destinations.all());
  const bool marks = tree.sample.has_marks || receivers.intersects(destinations.with_marks());
  const auto is_held = [&](const PortSample& sample) {
    return sample.waits() || (marks && sample.held() > 0);
  };
  const auto may_pass_on = [&](PortRef port) {
    const PortSample& sample = reading.ports.at(port);
    return is_held(sample) || (is_of_switch(topology, port) && may_relay(sample, marks));
  };

  Reached reached{{root, receivers}};
  std::set<PortRef> seen{root};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const auto [exit, hosts] = reached[next];
    if (!is_of_switch(topology, exit)) continue;
    for (const Port& entry : topology.nodes[exit.node].ports) {
      if (!entry.peer || !may_pass_on(*entry.peer) || seen.contains(*entry.peer)) continue;
      auto shared = destinations.behind(*entry.peer, hosts);
      if (shared.none()) continue;
      seen.insert(*entry.peer);
      tree.victims.push_back({*entry.peer, exit, reading.ports.at(*entry.peer)});
      reached.emplace_back(*entry.peer, std::move(shared));
    }
  }
  tree.keep_victims([&](const Victim& victim) { return is_held(victim.sample); });

  tree.ends.gbps = tree.sample.gbps;
  if (!tree.victims.empty() || tree.sample.waits() || marks) {
    tree.ends.receivers = destinations.list(receivers_of_senders(reached, topology));
  }
  tree.receiver = only_receiver(tree.ends, topology, reading);
  tree.ends.senders = adapters_in(tree, topology);
  return tree;
}

void CongestionTree::keep_victims(const std::function<bool(const Victim&)>& test) {
  std::set<PortRef> kept;
  for (const Victim& victim : std::views::reverse(victims)) {
    if (test(victim) || kept.contains(victim.port)) kept.insert({victim.port, victim.waits_for});
  }
  std::erase_if(victims, [&](const Victim& victim) { return !kept.contains(victim.port); });
  victims.shrink_to_fit();
}

std::vector<CongestionTree::Victim> CongestionTree::senders_behind(const Topology& topology,
                                                                   PortRef port) const {
  std::set<PortRef> behind{port};
  std::vector<Victim> senders;
  if (port == root && !is_of_switch(topology, root)) senders.push_back({root, root, sample});
  for (const Victim& victim : victims) {
    if (victim.port != port && !behind.contains(victim.waits_for)) continue;
    behind.insert(victim.port);
    if (!is_of_switch(topology, victim.port)) senders.push_back(victim);
  }
  std::ranges::stable_sort(senders, std::greater(),
                           [](const Victim& sender) { return sender.sample.gbps; });
  return senders;
}

}  // namespace ibccsweep
