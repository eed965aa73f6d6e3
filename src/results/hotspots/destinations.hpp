#pragma once

#include <boost/dynamic_bitset.hpp>

#include "results/hotspots/reading.hpp"
#include "results/hotspots/routed_fabric.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep {

/// Tells which of the hosts that received in one reading lie behind each port.
class Destinations {
 public:
  /// A set of those hosts.
  using Set = boost::dynamic_bitset<>;

  /// `fabric` must outlive it.
  Destinations(const RoutedFabric& fabric, const FabricReading& reading);

  /// Whether packets may take any shortest way. That is also assumed if links have carried more
  /// than the forwarding tables allow, since the tables are then not what the switches go by.
  [[nodiscard]] bool is_adaptive() const { return is_adaptive_; }

  /// Those of `hosts` for which packets may leave by `exit`.
  [[nodiscard]] Set behind(PortRef exit, Set hosts);
  [[nodiscard]] bool leads_to(PortRef switch_port, PortRef host);
  [[nodiscard]] Set all() const { return Set(hosts_.size()).set(); }
  [[nodiscard]] const Set& with_marks() const { return with_marks_; }
  /// The result is sorted.
  [[nodiscard]] std::vector<PortRef> list(const Set& hosts) const;

 private:
  [[nodiscard]] bool fits_tables(const FabricReading& reading) const;
  const std::vector<Set>& exits_of(std::size_t node);

  const RoutedFabric& fabric_;
  ShortestPaths paths_;
  std::vector<PortRef> hosts_;  ///< those of one switch in a row
  std::vector<std::size_t> lids_;
  std::map<PortRef, std::size_t> places_;
  Set with_marks_;
  bool is_adaptive_;
  std::map<std::size_t, std::vector<Set>> exits_;  ///< by switch, and then by port
};

}  // namespace ibccsweep
