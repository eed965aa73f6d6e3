#pragma once

#include <vector>

#include "traffic/flow_end.hpp"
#include "traffic/window.hpp"

namespace ibccsweep {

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
  /// The P_Keys of each port that this rank sends from, in the order of its rails. There are none
  /// if a library chooses the ports.
  [[nodiscard]] virtual std::vector<PartitionTable> partitions() const { return {}; }
  /// What the report must say about groups that are not sent quite as they are written.
  [[nodiscard]] virtual Strings warnings() const { return {}; }
  /// More fields for the line of a flow in the report, each after a blank.
  [[nodiscard]] virtual std::string report_fields(const FlowEnd& /*end*/) const { return ""; }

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
