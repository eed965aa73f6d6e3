#pragma once

#include "results/hotspots/episode_log.hpp"
#include "results/hotspots/hotspot_report.hpp"
#include "results/hotspots/routed_fabric.hpp"

namespace ibccsweep {

/// Sums up the readings of a watch. It keeps none of them, so its memory does not grow with time.
class Watch {
 public:
  /// Beyond this many jobs, those that matter least are forgotten.
  static constexpr std::size_t kMostJobs = 20'000;

  /// `fabric` must outlive it, and may be updated between two readings.
  explicit Watch(const RoutedFabric& fabric) : fabric_(fabric) {}

  void add(const FabricReading& reading);
  /// Counts the events in the congestion log of a switch.
  void add_logged_events(std::size_t node, std::size_t events) {
    sums_.totals[{node, 0}].logged_events += events;
  }

  [[nodiscard]] std::size_t readings() const { return sums_.readings; }
  [[nodiscard]] const EpisodeLog& log() const { return log_; }
  /// Leaves the names, the notes and what else the readings do not tell to the caller.
  [[nodiscard]] HotspotReport report() const;

 private:
  struct JobTotals {
    Episode::Waiting waiting;
    HotspotReport::PortTotals ports;
  };

  using TotalsByJob = std::map<JobName, JobTotals>;

  static void add_waiting(TotalsByJob& jobs, std::span<const Episode> episodes);
  void add_ports(const FabricReading& reading);
  void forget_least_jobs();
  void list_ports(HotspotReport& report) const;
  static void rank_jobs(HotspotReport& report, const TotalsByJob& jobs);
  void sum_up(HotspotReport& report, const TotalsByJob& jobs) const;

  const RoutedFabric& fabric_;
  EpisodeLog log_;
  HotspotReport sums_;
  TotalsByJob jobs_;  ///< Their waiting is that of the episodes that have ended.
  std::size_t readings_blind_to_cc_ = 0;
  double held_by_hotspots_ = 0;
};

}  // namespace ibccsweep
