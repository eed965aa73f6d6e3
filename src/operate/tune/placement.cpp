#include "operate/tune/placement.hpp"

#include "support/hash.hpp"

namespace ibccsweep::tuning {

HostChooser::HostChooser(const Survey& survey, const Topology& topology, const Routes& routes,
                         std::uint64_t seed)
    : topology_(topology), routes_(routes), leaves_(survey.leaves) {
  const auto draw = [&](const Survey::Host& host) {
    return mix(raw(topology.port(host.port).guid), seed);
  };
  std::size_t fullest = 0;
  for (HostGroup& leaf : leaves_) {
    // A host on a slow link would stand for few others.
    std::ranges::sort(leaf, {}, [&](const Survey::Host& host) {
      return std::pair(host.rate != survey.link, draw(host));
    });
    fullest = std::max(fullest, leaf.size());
  }
  std::ranges::sort(leaves_, {}, [&](const HostGroup& leaf) {
    return std::tuple(leaf.front().rate != survey.link, 2 * leaf.size() < fullest,
                      mix(draw(leaf.front()), seed));
  });
}

HostGroup HostChooser::spread(std::size_t count) const {
  constexpr std::size_t kFewSwitches = 4;
  std::size_t used = 0;
  for (std::size_t hosts = 0; used < leaves_.size() && (used < kFewSwitches || hosts < count);) {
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

HostGroup HostChooser::whole_switches(std::size_t ports) const {
  HostGroup chosen;
  for (std::size_t leaf = 0, taken = 0; leaf < leaves_.size() && (leaf < 2 || taken < ports);
       ++leaf) {
    chosen.insert(chosen.end(), leaves_[leaf].begin(), leaves_[leaf].end());
    for (const Survey::Host& host : leaves_[leaf]) taken += host.rails;
  }
  return chosen;
}

/// A host that `from` reaches over the link by which `neighbour` leaves their switch for `hot`.
const Survey::Host* HostChooser::victim_receiver(const Survey::Host& from,
                                                 const Survey::Host& neighbour,
                                                 const Survey::Host& hot) const {
  const PortRef uplink = routes_.path(topology_, neighbour.port, hot.port).at(1);
  for (const HostGroup& leaf : leaves_) {
    for (const Survey::Host& to : leaf) {
      if (to.port != hot.port && to.port != from.port &&
          routes_.path(topology_, from.port, to.port).at(1) == uplink) {
        return &to;
      }
    }
  }
  return nullptr;
}

void HostChooser::add_senders(Hotspot& hotspot, std::size_t senders) const {
  const std::array taken{hotspot.hot.port, hotspot.from.port, hotspot.senders[0].port,
                         hotspot.to.port};
  for (const Survey::Host& host : spread(senders + taken.size())) {
    if (hotspot.senders.size() < senders && !contains(taken, host.port)) {
      hotspot.senders.push_back(host);
    }
  }
}

std::optional<HostChooser::Hotspot> HostChooser::hotspot(std::size_t senders) const {
  constexpr std::size_t kMostTries = 8;
  const auto first_leaves = std::span(leaves_).first(std::min(leaves_.size(), kMostTries));
  for (const HostGroup& target : first_leaves) {
    for (const HostGroup& source : first_leaves) {
      if (&source == &target || source.size() < 2) continue;
      for (const Survey::Host& hot : target) {
        const Survey::Host* to = victim_receiver(source[0], source[1], hot);
        if (to == nullptr) continue;
        Hotspot found{hot, {source[1]}, source[0], *to};
        add_senders(found, senders);
        if (found.senders.size() > 1) return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace ibccsweep::tuning
