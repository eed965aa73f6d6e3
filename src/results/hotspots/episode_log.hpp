#pragma once

#include "results/hotspots/episode.hpp"

namespace ibccsweep {

/// Joins the hotspots of successive readings into episodes.
class EpisodeLog {
 public:
  /// Beyond this many, the mildest episode is only counted.
  static constexpr std::size_t kMostEpisodes = 1000;
  /// Beyond this many ports in all trees and flows, the mildest episodes lose theirs.
  static constexpr std::size_t kMostTreePorts = 200'000;

  void add(const RoutedFabric& fabric, const FabricReading& reading, std::vector<Hotspot> hotspots);

  /// In the order of their starts, with those that still go on.
  [[nodiscard]] std::vector<Episode> episodes() const;
  [[nodiscard]] std::vector<Episode> going_on() const;
  /// The episodes that the last reading has begun or ended.
  [[nodiscard]] std::span<const Episode* const> begun() const { return begun_; }
  [[nodiscard]] std::span<const Episode> ended() const { return ended_; }
  [[nodiscard]] std::size_t dropped() const { return dropped_; }

 private:
  /// An episode that may go on.
  struct Open {
    Episode episode;
    std::optional<Hotspot> latest;
    std::size_t readings = 0;
    // These are of the last reading that showed it.
    Seconds seen_until{0};
    std::vector<PortRef> senders;
    double held = 0;  ///< those senders, each by the share of the time in which it was held up
    bool showed_cause = false;
    bool was_certain = false;

    /// Whether its only reading so far had just the beginning of this hotspot.
    [[nodiscard]] bool was_edge_of(const Hotspot& hotspot, const FabricReading& reading) const;
    /// Whether this hotspot is just what a reading has caught of its end.
    [[nodiscard]] bool has_as_edge(const Hotspot& hotspot, const FabricReading& reading) const;
    /// Whether it goes on through a reading that does not show how long its senders wait: for as
    /// long as its root stays loaded, or else for that one reading.
    bool outlasts(const FabricReading& reading);
    /// Makes a hotspot part of `latest`.
    void take(Hotspot hotspot, const FabricReading& reading);
    /// Moves the times. A reading at either end with only a sliver of the waiting does not count.
    void extend(const FabricReading& reading, const Hotspot& hotspot);
  };

  void assign(const FabricReading& reading, std::vector<Hotspot> hotspots);
  void close(Episode episode);

  std::vector<Open> open_;
  std::vector<Episode> closed_;
  std::vector<const Episode*> begun_;
  std::vector<Episode> ended_;
  std::size_t dropped_ = 0;
};

}  // namespace ibccsweep
