#pragma once

#include "operate/site/live_site.hpp"
#include "results/hotspots/reading.hpp"
#include "results/hotspots/routed_fabric.hpp"

namespace ibccsweep {

/// Reads a site's counters again and again, and follows its links as they come and go.
class WatchedFabric {
 public:
  /// Takes the first reading. `campaign` must outlive it. Throws InputError.
  explicit WatchedFabric(const Campaign& campaign);

  /// Reads the counters, and returns what the ports have done since the last reading.
  FabricReading read();
  /// Takes the reading from which the watch counts its time.
  void start();

  [[nodiscard]] const LiveSite& site() const { return site_; }
  [[nodiscard]] const RoutedFabric& routed() const { return routed_; }
  /// Where a port of the subnet as it is now has its place in `routed`.
  [[nodiscard]] PortRef place_of(const EndPort& end) const {
    return {places_[end.ref.node], end.ref.port};
  }
  [[nodiscard]] const Strings& names() const { return names_; }
  /// How often the topology has changed.
  [[nodiscard]] std::size_t changes() const { return changes_; }
  [[nodiscard]] Clock::time_point began() const { return began_; }
  /// An estimate for a busy fabric, with a share of the looks for changes. Idle switches take less.
  [[nodiscard]] std::size_t gets_for_a_reading() const { return gets_for_a_reading_; }
  /// A sentence for each kind of trouble that some counters have had.
  [[nodiscard]] Strings notes() const;

 private:
  /// Returns whether the port has just lost its link or stopped answering.
  bool take_sample(const EndPort& end, unsigned number, const PortCounters& now,
                   FabricReading& reading);
  void take_in_subnet();
  void look_for_changes();

  LiveSite site_;
  RoutedFabric routed_;
  std::vector<std::size_t> places_;  ///< by node of the subnet
  Strings names_;
  std::size_t changes_ = 0;
  unsigned readings_to_next_look_ = 0;
  unsigned route_readings_due_ = 0;

  CounterReader reader_;
  std::size_t gets_for_a_reading_ = 0;
  FabricCounters before_;
  Clock::time_point began_;
  Seconds last_end_{0};
  std::map<std::string_view, std::set<PortRef>> troubles_;
};

}  // namespace ibccsweep
