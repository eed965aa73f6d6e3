#include "model/route_layout.hpp"

namespace ibccsweep::model {
namespace {

std::uint64_t key_of(std::uint64_t node, PortRef to, unsigned level) {
  return node << 36 | std::uint64_t{to.node} << 12 | to.port << 4 | level;
}

}  // namespace

Route RouteLayout::between(PortRef from, PortRef to, unsigned level, bool into_memory) {
  (void)fabric_.routes.path(fabric_.topology, from, to);  // It throws unless the tables lead there.
  const PortRef last_exit = fabric_.topology.port(to).peer.value_or(from);
  const auto [last, is_new] = last_hops_.try_emplace(key_of(into_memory ? 1 : 0, to, level));
  if (is_new) {
    Hop hop{channel_of_(last_exit, level)};
    if (into_memory) hop = {hop.channel, add({channel_of_({to.node, 0}, level)}), 1};
    last->second = add(hop);
  }
  return {last_exit == from ? hops_[last->second] : hop_towards(from, to, level), last->second};
}

// NOLINTNEXTLINE(misc-no-recursion): a route has at most 64 hops
Hop RouteLayout::hop_towards(PortRef exit, PortRef to, unsigned level) {
  const Topology& topology = fabric_.topology;
  const Id channel = channel_of_(exit, level);
  const std::size_t node = topology.port(exit).peer.value_or(exit).node;
  const std::size_t last_switch = topology.port(to).peer.value_or(to).node;
  if (node == last_switch) return {channel, Hop::kLastSwitch, 1};

  // The shortest ways are the same for all adapters of a switch, while the tables may differ.
  const std::uint64_t key = key_of(node, is_adaptive() ? PortRef{last_switch, 0} : to, level);
  if (!onward_.contains(key)) {
    const auto exits =
        is_adaptive()
            ? paths_.exits(node, to)
            : std::vector<unsigned>{fabric_.routes.tables[node][raw(fabric_.routes.lids.at(to))]};
    std::vector<Hop> choices;
    for (const unsigned port : exits) choices.push_back(hop_towards({node, port}, to, level));
    onward_[key] = {kNone, static_cast<Id>(hops_.size()),
                    static_cast<std::uint16_t>(choices.size())};
    hops_.insert(hops_.end(), choices.begin(), choices.end());
  }
  const Hop& known = onward_[key];
  return {channel, known.onward, known.choices};
}

Id RouteLayout::add(const Hop& hop) {
  hops_.push_back(hop);
  return static_cast<Id>(hops_.size() - 1);
}

}  // namespace ibccsweep::model
