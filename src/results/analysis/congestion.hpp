#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "fabric/mad/counters.hpp"
#include "support/choices.hpp"
#include "support/value.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// What one port did while it was watched. A share that its counters could not tell is empty.
struct PortSample {
  std::optional<double> busy = 0;     ///< the share of the time in which it sent
  std::optional<double> waiting = 0;  ///< the share in which it had packets, but no credits
  std::uint64_t wait_ticks = 0;

  /// The link could have carried `capacity` bytes between the two readings.
  static PortSample between(const PortCounters& before, const PortCounters& now, double capacity,
                            double bytes_per_wait_tick);
};
using PortSamples = std::map<PortRef, PortSample>;

/// Whether packets for the adapter port `to` may leave a switch by `exit`.
using LeadsTo = std::function<bool(PortRef exit, PortRef to)>;

/// A port where congestion starts, and the ports that wait because of it.
struct CongestionTree {
  enum class Cause : std::uint8_t { overload, degraded_link, slow_receiver, unknown };
  static constexpr Choices<Cause, 4> kCauses{
      {"overload", "degraded link", "slow receiver", "unknown"}};

  struct Victim {
    PortRef port;  ///< it waits, or its waiting is unknown and a port behind it waits
    PortRef waits_for;
  };

  PortRef root;
  Cause cause = Cause::overload;
  std::vector<Victim> victims;     ///< each after the one that it waits for
  std::vector<PortRef> receivers;  ///< the adapter ports that the root's packets may be for
};

struct Congestion {
  enum class State : std::uint8_t { congested, clear, unknown };
  static constexpr Choices<State, 3> kStates{{"congested", "clear", "unknown"}};

  /// A port counts as waiting if it lacks credits for at least this share of the time.
  static constexpr double kWaiting = 0.01;

  /// Follows waiting ports down the routes.
  Congestion(const Topology& topology, const PortSamples& samples, const LeadsTo& leads_to);

  /// A fabric is clear only if it has no hotspot and the waiting of every port is known.
  [[nodiscard]] State state() const;

  std::vector<CongestionTree> trees;  ///< the one with the most waiting first
  bool is_evenly_loaded = false;      ///< ports wait, but everywhere alike, so there are no trees
  /// One end of each link that is slower than similar links on the same switch.
  std::vector<PortRef> degraded;
  std::vector<PortRef> unseen;  ///< the ports whose waiting is unknown
};

/// What `hotspots` has seen.
struct HotspotReport {
  Topology topology;
  Strings names;  ///< by node
  Seconds length{0};
  PortSamples samples;
  Congestion congestion;
  std::map<std::size_t, std::uint64_t> logged_events;  ///< by node
  Strings notes;

  [[nodiscard]] PortSample sample(PortRef port) const {
    return find_in(samples, port).value_or(PortSample());
  }
  /// It is 0 if the port's data counter could not tell.
  [[nodiscard]] double gbps(PortRef port) const {
    return sample(port).busy.value_or(0) *
           topology.port(port).rate.value_or(LinkRate()).gbps().count();
  }
  [[nodiscard]] PortRef peer(PortRef port) const { return topology.port(port).peer.value_or(port); }

  /// The adapter ports whose packets wait on their way through `port`, the fastest first.
  [[nodiscard]] std::vector<PortRef> senders_behind(const CongestionTree& tree, PortRef port) const;
};

}  // namespace ibccsweep
