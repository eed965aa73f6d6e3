#pragma once

#include <functional>
#include <unordered_map>

#include "model/inputs.hpp"
#include "model/packet.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::model {

/// Turns routes into hops. A switch forwards by destination, so all routes to one place share their
/// hops from where they meet.
class RouteLayout {
 public:
  /// Returns the channel by which packets of an SL leave a port.
  using ChannelOf = std::function<Id(PortRef port, unsigned level)>;

  RouteLayout(const Fabric& fabric, std::vector<Hop>& hops, ChannelOf channel_of)
      : fabric_(fabric), hops_(hops), channel_of_(std::move(channel_of)), paths_(fabric.topology) {}

  /// With `into_memory`, the route goes on through the receiving adapter's port 0. Throws Error if
  /// there is none.
  Route between(PortRef from, PortRef to, unsigned level, bool into_memory = false);

 private:
  /// Returns the hop out of `exit`, which must lead to a switch.
  Hop hop_towards(PortRef exit, PortRef to, unsigned level);
  Id add(const Hop& hop);
  [[nodiscard]] bool is_adaptive() const {
    return fabric_.assumptions.routing == RoutingKind::adaptive;
  }

  const Fabric& fabric_;
  std::vector<Hop>& hops_;
  ChannelOf channel_of_;
  ShortestPaths paths_;
  std::unordered_map<std::uint64_t, Hop> onward_;  ///< by switch, destination and SL
  std::unordered_map<std::uint64_t, Id> last_hops_;
};

}  // namespace ibccsweep::model
