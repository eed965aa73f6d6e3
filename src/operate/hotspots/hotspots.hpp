#pragma once

#include <functional>
#include <optional>

#include "results/hotspots/hotspot_report.hpp"
#include "support/files.hpp"

namespace ibccsweep {

struct WatchRequest {
  Path site;
  Seconds length{0};
  std::optional<Seconds> every;
  std::optional<Path> job_list;
  std::optional<Path> against;
  std::optional<Path> campaign;
  /// Gets the result so far from time to time, so that a watch that is killed leaves something.
  std::function<void(const HotspotReport&)> keep;
};

/// However short the time between readings, a watch sends no more Gets than these in a second.
inline constexpr double kMostGetsPerSecond = 20'000;

/// The time between readings for a watch of this length, if each reading takes that many Gets.
Seconds usual_time_between_readings(Seconds length, std::size_t gets);

/// Watches a site's counters, and resets none. A signal ends the watch, with the result so far.
HotspotReport watch_hotspots(const WatchRequest& request);

}  // namespace ibccsweep
