#include "operate/tune/placement.hpp"

#include <map>

#include "support/hash.hpp"

namespace ibccsweep::tuning {

HostChooser::HostChooser(const HostRoles& roles, const Topology& topology, const Routes& routes,
                         RoutingKind routing, std::uint64_t seed)
    : topology_(topology),
      routes_(routes),
      routing_(routing),
      seed_(seed),

      leaves_(roles.leaves) {
  const auto draw = [&](const HostRoles::Host& host) {
    return mix(raw(topology.port(host.port).guid), seed);
  };
  std::size_t fullest = 0;
  for (HostGroup& leaf : leaves_) {
    // A host on a slow link would stand for few others.
    std::ranges::sort(leaf, {}, [&](const HostRoles::Host& host) {
      return std::pair(host.rate != roles.link, draw(host));
    });
    fullest = std::max(fullest, leaf.size());
  }
  std::ranges::sort(leaves_, {}, [&](const HostGroup& leaf) {
    return std::tuple(leaf.front().rate != roles.link, 2 * leaf.size() < fullest,
                      mix(draw(leaf.front()), seed));
  });
}

HostGroup HostChooser::spread(std::size_t count) const {
  const std::size_t few_switches = 2 + (seed_ % 3);
  std::size_t used = 0;
  for (std::size_t hosts = 0; used < leaves_.size() && (used < few_switches || hosts < count);) {
    hosts += leaves_[used++].size();
  }

  HostGroup chosen;
  for (std::size_t place = 0, before = 1; chosen.size() != before; ++place) {
    before = chosen.size();
    for (const HostGroup& leaf : std::span(leaves_).first(used)) {
      if (place < leaf.size() && chosen.size() < count) chosen.push_back(leaf[place]);
    }
  }
  return chosen;
}

HostGroup HostChooser::choose(Spacing placement, std::size_t count) const {
  if (placement == Spacing::spread) return spread(count);
  HostGroup chosen;
  for (const HostGroup& leaf : leaves_) chosen.insert(chosen.end(), leaf.begin(), leaf.end());
  if (placement == Spacing::scattered) {
    std::ranges::sort(chosen, {}, [&](const HostRoles::Host& host) {
      return mix(raw(topology_.port(host.port).guid), ~seed_);
    });
  }
  chosen.resize(std::min(count, chosen.size()));
  return chosen;
}

/// The hosts that `from` reaches over the link by which `neighbour` leaves their switch for `hot`.
/// Under adaptive routing the hotspot fills every way to its switch, which all hosts there share.
HostGroup HostChooser::victim_receivers(const HostRoles::Host& from,
                                        const HostRoles::Host& neighbour,
                                        const HostRoles::Host& hot) const {
  const PortRef uplink = routes_.path(topology_, neighbour.port, hot.port).at(1);
  const auto switch_of = [&](const HostRoles::Host& host) {
    return topology_.port(host.port).peer.value_or(host.port).node;
  };
  const auto shares_link = [&](const HostRoles::Host& to) {
    if (routing_ == RoutingKind::adaptive && switch_of(to) == switch_of(hot)) return true;
    return routes_.path(topology_, from.port, to.port).at(1) == uplink;
  };
  HostGroup receivers;
  for (const HostGroup& leaf : leaves_) {
    std::ranges::copy_if(leaf, std::back_inserter(receivers), [&](const HostRoles::Host& to) {
      return to.port != hot.port && to.port != from.port && shares_link(to);
    });
  }
  return receivers;
}

Gbps HostChooser::room_for_victim(const Hotspot& hotspot) const {
  const double each = hotspot.hot.rate.count() / static_cast<double>(hotspot.senders.size());
  std::map<PortRef, double> taken;
  for (const HostRoles::Host& sender : hotspot.senders) {
    for (const PortRef port : routes_.path(topology_, sender.port, hotspot.hot.port)) {
      taken[port] += each;
    }
  }
  double room = hotspot.from.rate.count();
  for (const PortRef port : routes_.path(topology_, hotspot.from.port, hotspot.to.port)) {
    room =
        std::min(room, topology_.port(port).rate.value_or(LinkRate()).gbps().count() - taken[port]);
  }
  return Gbps(room);
}

void HostChooser::add_senders(Hotspot& hotspot, std::size_t senders, const HostGroup& pool) {
  for (const HostRoles::Host& host : pool) {
    const bool is_taken =
        contains(std::array{hotspot.hot.port, hotspot.from.port, hotspot.to.port}, host.port) ||
        std::ranges::count(hotspot.senders, host.port, &HostRoles::Host::port) > 0;
    if (hotspot.senders.size() < senders && !is_taken) hotspot.senders.push_back(host);
  }
}

std::optional<HostChooser::Hotspot> HostChooser::hotspot_at(const HostRoles::Host& hot,
                                                            const HostGroup& source,
                                                            std::size_t senders, Spacing spacing,
                                                            const HostGroup& others) const {
  std::vector<Hotspot> found;
  for (const HostRoles::Host& to : victim_receivers(source[0], source[1], hot)) {
    Hotspot spot{hot, {source[1]}, source[0], to};
    if (spacing == Spacing::packed) add_senders(spot, 2 * senders / 3, source);
    add_senders(spot, senders, others);
    if (spot.senders.size() > 1) found.push_back(std::move(spot));
  }
  if (found.empty()) return std::nullopt;
  return std::ranges::max(found, {},
                          [&](const Hotspot& spot) { return room_for_victim(spot).count(); });
}

std::optional<HostChooser::Hotspot> HostChooser::hotspot(std::size_t senders,
                                                         Spacing spacing) const {
  const HostGroup others =
      choose(spacing == Spacing::packed ? Spacing::spread : spacing, senders + 3);
  // All are tried, so that the seed does not decide whether there is one. Among more hosts than a
  // switch has uplinks, one of the first tries succeeds.
  std::vector<const HostGroup*> sources;
  for (const HostGroup& leaf : leaves_) sources.push_back(&leaf);
  if (spacing == Spacing::packed) {
    std::ranges::stable_sort(sources, std::greater(),
                             [](const HostGroup* leaf) { return leaf->size(); });
  }
  for (const HostGroup* from : sources) {
    const HostGroup& source = *from;
    for (const HostGroup& target : leaves_) {
      if (&source == &target || source.size() < 2) continue;
      for (const HostRoles::Host& hot : target) {
        if (auto found = hotspot_at(hot, source, senders, spacing, others)) return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace ibccsweep::tuning
