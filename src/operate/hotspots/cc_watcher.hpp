#pragma once

#include "operate/hotspots/watched_fabric.hpp"
#include "results/hotspots/watch.hpp"

namespace ibccsweep {

/// With CC on, senders are slowed and no port need wait. This reads what shows that: the congestion
/// logs under the standard CC, and ibdiagnet's counters under DCQCN.
class CcWatcher {
 public:
  /// Both must outlive it.
  CcWatcher(const Campaign& campaign, const WatchedFabric& fabric);

  /// Whether it is time for `annotate`. ibdiagnet can take as long as many readings.
  [[nodiscard]] bool is_due(std::size_t waiting_readings) const;
  /// Says in each reading since the last call who was marked and slowed, or that this is unknown.
  void annotate(std::span<FabricReading> readings, Watch& watch);

  [[nodiscard]] bool is_cc_on() const { return in_force_ != nullptr; }
  /// Why the work of CC could not be seen, at the latest time when that was so.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void find_mechanism();
  /// These two return whether they could tell.
  bool read_logs(std::span<FabricReading> readings, Watch* watch);
  bool read_counters(std::span<FabricReading> readings);

  const Campaign& campaign_;
  const WatchedFabric& fabric_;
  const Mechanism* in_force_ = nullptr;
  std::size_t calls_ = 0;
  std::set<Guid> without_log_;
  std::optional<MarkCounters> counters_;  ///< as ibdiagnet last gave them
  Deadline next_run_;
  std::string failure_;
};

}  // namespace ibccsweep
