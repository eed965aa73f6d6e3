#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "operate/tune/host_roles.hpp"

namespace ibccsweep::tuning {

using HostGroup = std::vector<HostRoles::Host>;

/// Chooses the hosts of each scenario. Another seed chooses others.
class HostChooser {
 public:
  /// Senders that overload one host, and a flow between two others that shares a link with them.
  struct Hotspot {
    HostRoles::Host hot;
    HostGroup senders;
    HostRoles::Host from;
    HostRoles::Host to;
  };

  HostChooser(const HostRoles& roles, const Topology& topology, const Routes& routes,
              std::uint64_t seed);

  /// With up to that many senders. Nothing if no flow between switches shares a link with any.
  /// The victim's receiver is the one that leaves it the most room: a flow that shares the
  /// senders' own bottleneck is no victim, since no setting can free it.
  [[nodiscard]] std::optional<Hotspot> hotspot(std::size_t senders) const;

  /// What the victim's path has left while the senders share their receiver's link evenly.
  [[nodiscard]] Gbps room_for_victim(const Hotspot& hotspot) const;

  /// Up to `count` hosts, taken in turn from each of the first few switches.
  [[nodiscard]] HostGroup spread(std::size_t count) const;

  /// All hosts of as many switches, at least two, as it takes to have `ports` adapter ports. Their
  /// uplinks are then as loaded as when the whole fabric sends.
  [[nodiscard]] HostGroup whole_switches(std::size_t ports) const;

 private:
  void add_senders(Hotspot& hotspot, std::size_t senders) const;
  [[nodiscard]] HostGroup victim_receivers(const HostRoles::Host& from,
                                           const HostRoles::Host& neighbour,
                                           const HostRoles::Host& hot) const;

  const Topology& topology_;
  const Routes& routes_;
  LinkRate usual_rate_;
  std::vector<HostGroup> leaves_;  ///< shuffled, with the well filled ones first
};

}  // namespace ibccsweep::tuning
