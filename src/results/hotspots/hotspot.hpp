#pragma once

#include "results/hotspots/congestion_tree.hpp"

namespace ibccsweep {

/// Roots that belong together, because the same job or the same senders load them.
struct Hotspot {
  std::vector<CongestionTree> trees;  ///< the one with the most waiting first
  Bottleneck ends;
  Blame blame;

  /// Whether its first root is damaged, or was full throughout the reading.
  [[nodiscard]] bool is_certain() const;
  /// The adapters that it holds up, each by its share of the time.
  [[nodiscard]] double held_adapters(const FabricReading& reading) const;
  /// Whether one of these jobs is a cause.
  [[nodiscard]] bool is_caused_by(std::span<const std::size_t> jobs) const;
  /// Whether a host that runs these jobs sends for a cause: as its part, or as a server that it
  /// reads from.
  [[nodiscard]] bool sends_for_a_cause(std::span<const std::size_t> jobs) const {
    return is_caused_by(jobs) || (blame.is_by_reads && jobs.front() == JobMap::kNoJob);
  }
  /// Takes over the roots of another.
  void add(Hotspot other);
};

/// Whether the ports that two sorted lists share are half of the shorter list.
bool mostly_overlap(const std::vector<PortRef>& one, const std::vector<PortRef>& other);

}  // namespace ibccsweep
