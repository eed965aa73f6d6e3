#pragma once

#include "results/hotspots/activity.hpp"
#include "results/hotspots/episode.hpp"

namespace ibccsweep {

/// What `hotspots` has seen.
struct HotspotReport {
  enum class State : std::uint8_t { congested, clear, unknown };
  static constexpr Choices<State, 3> kStates{{"congested", "clear", "unknown"}};

  /// The sums for one port over the whole watch.
  struct PortTotals {
    std::uint64_t wait_ticks = 0;
    std::size_t unseen_readings = 0;  ///< in which its waiting was unknown
    std::size_t logged_events = 0;    ///< On port 0 of a switch, they are the whole switch's.
    // The others are seconds.
    double sending = 0;
    double held = 0;
    double slowed = 0;
    double with_marks = 0;
    double gigabits = 0;
  };

  Topology topology;
  Strings names;  ///< by node
  WallTime began;
  Seconds length{0};
  Seconds congested_time{0};
  std::size_t readings = 0;
  std::size_t gets = 0;  ///< the MADs that were sent for them

  std::vector<Episode> episodes;  ///< in the order of their starts
  std::size_t dropped_episodes = 0;
  bool had_other_waiting = false;  ///< as in Congestion
  bool is_adaptive = false;
  bool knows_jobs = false;
  std::vector<Episode::Ranked> jobs;
  std::vector<Episode::Ranked> users;

  PortTable<PortTotals> totals;
  std::size_t port_count = 0;
  std::vector<PortRef> unseen;  ///< Their waiting was unknown for long enough to hide an episode.
  bool is_blind_to_cc = false;  ///< The same holds for the work of CC, which is on.
  /// One end of each link that is slower than similar links on the same switch.
  std::vector<PortRef> degraded;
  std::vector<PortRef> slowed;  ///< the adapters that CC has slowed
  std::vector<PortRef> marked;  ///< the adapters that got marked packets

  WatchSummary summary;
  std::optional<WatchChange> change;
  Strings notes;

  /// A fabric is clear only if it had no hotspot, and a hotspot would have shown.
  [[nodiscard]] State state() const {
    if (!episodes.empty()) return State::congested;
    return unseen.empty() && !is_blind_to_cc && readings > 0 ? State::clear : State::unknown;
  }
  [[nodiscard]] PortRef peer(PortRef port) const { return peer_of(topology, port); }
  /// The indices of the episodes, by falling waiting.
  [[nodiscard]] std::vector<std::size_t> worst_first() const;
};

/// The name of an adapter's host, or the port's GUID if its description names no host.
std::string host_name_of(const Topology& topology, PortRef port);

/// Such as `node[01-08],oss1`. A host with several of the ports is named once.
std::string hostlist_of(const Topology& topology, std::span<const PortRef> ports);

}  // namespace ibccsweep
