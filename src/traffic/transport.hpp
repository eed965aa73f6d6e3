#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "traffic/partitions.hpp"
#include "traffic/window.hpp"
#include "workload/flows/plan.hpp"

namespace ibccsweep {

/// This rank's end of a flow.
struct FlowEnd {
  std::size_t number = 0;  ///< among the flows of the step
  Flow flow;
  FlowShape shape;
  bool sends = false;
  std::string label;                  ///< `h1 -> h4`
  std::uint16_t partition_index = 0;  ///< in the P_Key table of this rank's port

  [[nodiscard]] std::size_t peer() const { return sends ? flow.to : flow.from; }

  /// Sets `partition_index` to a partition that the other end, given the same two tables, chooses
  /// too. Throws Error if the two ports cannot talk in any.
  void join_partition(const PartitionTable& own, const PartitionTable& peers);

  /// Fills `message` with a pattern of this flow's own, so that misdelivered data is noticed.
  void fill(std::span<std::byte> message) const;
  /// Throws Error unless `message` is what `fill` makes.
  void verify(std::span<const std::byte> message) const;
};

/// This is the least time between two probes. A probe also waits until the last one is back.
inline constexpr std::chrono::microseconds kProbeGap{200};

/// A way to move the flows' data. For each step, every rank makes these calls in this order, and
/// none makes the next before all have returned from the last. Failures are Errors.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// What this rank sends from, for the report.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// The P_Keys of this rank's port, or nothing if a library chooses the partition.
  [[nodiscard]] virtual std::optional<PartitionTable> partitions() const { return std::nullopt; }

  /// Returns for each end what its peer needs in order to connect, on one line.
  virtual Strings open(std::vector<FlowEnd> ends) = 0;
  /// `peers` has, for each end, the line from the other one.
  virtual void connect(const Strings& peers) = 0;
  /// Sends until the window closes, counting by the index of each end.
  virtual void run(Window& window) = 0;
  /// Checks the data that arrived, and frees everything.
  virtual void close() = 0;
};

}  // namespace ibccsweep
