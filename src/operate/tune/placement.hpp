#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/assumptions.hpp"
#include "operate/tune/host_roles.hpp"

namespace ibccsweep::tuning {

using HostGroup = std::vector<HostRoles::Host>;

/// Where a job's hosts are: on as few switches as will do, in turn on two to four, or anywhere.
enum class Spacing : std::uint8_t { packed, spread, scattered };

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
              RoutingKind routing, std::uint64_t seed);

  /// With up to that many senders. Nothing if no flow between switches shares a link with any.
  /// If they are packed, up to two thirds are on the victim's switch.
  /// The victim's receiver is the one that leaves it the most room: a flow that shares the
  /// senders' own bottleneck is no victim, since no setting can free it.
  [[nodiscard]] std::optional<Hotspot> hotspot(std::size_t senders, Spacing spacing) const;

  /// What the victim's path has left while the senders share their receiver's link evenly.
  [[nodiscard]] Gbps room_for_victim(const Hotspot& hotspot) const;

  /// Up to `count` hosts.
  [[nodiscard]] HostGroup choose(Spacing placement, std::size_t count) const;

 private:
  [[nodiscard]] HostGroup spread(std::size_t count) const;
  static void add_senders(Hotspot& hotspot, std::size_t senders, const HostGroup& pool);
  /// The hotspot at `hot` that leaves the most room to a victim on the leaf `source`.
  [[nodiscard]] std::optional<Hotspot> hotspot_at(const HostRoles::Host& hot,
                                                  const HostGroup& source, std::size_t senders,
                                                  Spacing spacing, const HostGroup& others) const;
  [[nodiscard]] HostGroup victim_receivers(const HostRoles::Host& from,
                                           const HostRoles::Host& neighbour,
                                           const HostRoles::Host& hot) const;

  const Topology& topology_;
  const Routes& routes_;
  RoutingKind routing_;
  std::uint64_t seed_;
  std::vector<HostGroup> leaves_;  ///< shuffled, with the well filled ones first
};

}  // namespace ibccsweep::tuning
