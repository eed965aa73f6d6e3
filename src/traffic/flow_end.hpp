#pragma once

#include <optional>
#include <span>
#include <vector>

#include "traffic/partitions.hpp"
#include "traffic/pattern.hpp"
#include "workload/flows/plan.hpp"

namespace ibccsweep {

/// Where the two hosts of a flow stand in its collective.
struct CollectivePlace {
  CollectiveRound round;
  std::size_t rank = 0;  ///< This host's rank within the collective.
  std::size_t peer = 0;  ///< The other host's rank within the collective.
  /// A host times each round once, under the index of its first end in the collective.
  std::size_t first_end = 0;

  /// Whether this host waits for another to start each round, as the senders of a gather do.
  [[nodiscard]] bool follows_root() const {
    return round.collective == Collective::gather && rank != 0;
  }
};

/// This rank's end of a flow.
struct FlowEnd {
  std::size_t number = 0;  ///< among the flows of the step
  Flow flow;
  FlowShape shape;
  bool sends = false;
  std::string label;   ///< `h1 -> h4`
  unsigned rails = 1;  ///< The flow has this many rails, which may be fewer than `shape` asks for.
  std::optional<CollectivePlace> place;
  /// For each rail, the index of the flow's partition in the P_Key table of this rank's port.
  std::vector<std::uint16_t> partition_indices;

  [[nodiscard]] std::size_t peer() const { return sends ? flow.to : flow.from; }
  /// The queue pairs on all rails together, without that of the probes.
  [[nodiscard]] unsigned lanes() const { return shape.has_bulk() ? shape.queue_pairs * rails : 0; }

  /// Chooses the partition of the next rail, which the other end, given the same two tables,
  /// chooses too. Throws Error if the two ports cannot talk in any.
  void join_partition(const PartitionTable& own, const PartitionTable& peers);

  /// Fills `message` with a pattern of this flow's own.
  void fill(std::span<std::byte> message) const { fill_pattern(message, number); }
  /// Throws Error unless `message` is what `fill` makes.
  void verify(std::span<const std::byte> message) const { verify_pattern(message, number, label); }
};

/// Returns the ends that host number `rank` of `plan` has among `flows`. The hosts have `ports`
/// ports each.
std::vector<FlowEnd> flow_ends(const TrafficPlan& plan, std::span<const Flow> flows,
                               std::size_t rank, std::span<const unsigned> ports);

}  // namespace ibccsweep
