#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fabric/mad/counters.hpp"
#include "results/hotspots/jobs.hpp"
#include "results/hotspots/port_table.hpp"

namespace ibccsweep {

/// What one port did between two readings. A share that its counters could not tell is empty.
struct PortSample {
  /// A port counts as waiting if it lacks credits for at least this share of the time.
  static constexpr double kWaiting = 0.01;
  /// Below this share of the time, a port sends no more than acknowledgements and management.
  static constexpr double kInUse = 0.002;
  /// From this share of the time on, a port is full.
  static constexpr double kFull = 0.85;

  std::optional<double> busy = 0;     ///< the share of the time in which it sent
  std::optional<double> waiting = 0;  ///< the share in which it had packets, but no credits
  double gbps = 0;                    ///< It is 0 if `busy` is unknown.
  std::uint64_t wait_ticks = 0;
  /// For a switch's port, whether it marked packets. For an adapter, whether it got marked ones.
  bool has_marks = false;
  bool is_slowed = false;  ///< whether CC has cut this adapter's rate

  /// Its link went or came, so its counters tell nothing. That is no blind spot of the watch.
  bool has_flapped = false;

  static PortSample between(const PortCounters& before, const PortCounters& now, Gbps link,
                            Seconds length, double bytes_per_wait_tick);

  [[nodiscard]] bool waits() const { return waiting >= kWaiting; }
  [[nodiscard]] bool is_in_use() const { return busy >= kInUse; }
  /// The share of the time in which it was held up. No counter tells for how long CC holds a sender
  /// back, so one that is slowed counts as held up whenever it does not send.
  [[nodiscard]] double held() const;
};

/// What the fabric did between two readings of its counters.
struct FabricReading {
  Seconds start{0};  ///< since the watch began
  Seconds end{0};
  PortTable<PortSample> ports;
  std::shared_ptr<const JobMap> jobs = std::make_shared<const JobMap>();
  bool is_blind_to_cc = false;  ///< CC is on, and nothing that shows its work could be read.

  [[nodiscard]] double seconds() const { return (end - start).count(); }
};

/// The port at the other end of a cable, or the port itself if it has none.
inline PortRef peer_of(const Topology& topology, PortRef port) {
  return topology.port(port).peer.value_or(port);
}

inline bool is_of_switch(const Topology& topology, PortRef port) {
  return topology.nodes[port.node].is_switch();
}

/// Whether it is a switch's port that leads to a host.
inline bool is_last_hop(const Topology& topology, PortRef port) {
  return is_of_switch(topology, port) && !is_of_switch(topology, peer_of(topology, port));
}

template <typename Visit>
void for_each_cabled_port(const Topology& topology, const Visit& visit) {
  for (std::size_t node = 0; node < topology.nodes.size(); ++node) {
    for (unsigned port = 1; port < topology.nodes[node].ports.size(); ++port) {
      if (topology.port({node, port}).peer) visit(PortRef{node, port});
    }
  }
}

/// The cabled ports of adapters and routers, without the switches' own aggregation nodes.
std::vector<PortRef> host_ports(const Topology& topology);

}  // namespace ibccsweep
