#pragma once

#include <functional>

#include "results/hotspots/job_traffic.hpp"
#include "support/choices.hpp"

namespace ibccsweep {

class Destinations;

/// A port where congestion starts, and the ports that are held up because of it.
struct CongestionTree {
  enum class Cause : std::uint8_t { overload, degraded_link, slow_receiver, marking, unknown };
  static constexpr Choices<Cause, 5> kCauses{
      {"overload", "degraded link", "slow receiver", "marking", "unknown"}};

  /// It is held up itself, or lies between the root and a port that is.
  struct Victim {
    PortRef port;
    PortRef waits_for;
    PortSample sample;
  };

  PortRef root;
  PortSample sample;
  Cause cause = Cause::overload;
  std::vector<Victim> victims;  ///< each after the one that it waits for
  Bottleneck ends;
  /// The host behind the root that gets about all that it carries, if there is just one.
  std::optional<PortRef> receiver;
  bool is_funnel = false;  ///< see JobTraffic

  /// Follows the routes back from `root`, through the ports that wait. From a root whose packets
  /// are marked it goes on through ports that do not, to the senders that CC slows.
  static CongestionTree grow(PortRef root, Cause cause, const Topology& topology,
                             const FabricReading& reading, Destinations& destinations);

  /// Whether the counters show the place where the congestion starts, and not only its effects.
  [[nodiscard]] bool is_traced() const { return cause < Cause::marking; }

  /// Keeps the victims that pass the test, and those between them and the root.
  void keep_victims(const std::function<bool(const Victim&)>& test);

  /// The adapter ports whose packets are held up on their way through `port`, the fastest first.
  [[nodiscard]] std::vector<Victim> senders_behind(const Topology& topology, PortRef port) const;
};

}  // namespace ibccsweep
