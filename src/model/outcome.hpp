#pragma once

#include <map>
#include <vector>

#include "topology/topology.hpp"
#include "workload/flows/report.hpp"

// What comes out of a simulation.
namespace ibccsweep::model {

struct FlowOutcome {
  FlowResult result;
  std::uint64_t marks = 0;
  std::vector<double> throttling;  ///< the mean level of its queue pairs, after each interval
};

/// Says what a port did within the measuring window.
struct PortLoad {
  Seconds stalled{0};
  Seconds sending{0};
  double queue_bytes = 0;     ///< the mean of what waits for the port
  std::uint64_t marks = 0;    ///< the packets that a switch's port marked, or an adapter got marked
  std::uint64_t notices = 0;  ///< those that an adapter got, and at least 1 if it is still slowed
};

struct Measurement {
  std::vector<FlowOutcome> flows;
  std::map<PortRef, PortLoad> ports;
  std::vector<PortRef> deadlocked;
  std::uint64_t hops = 0;
  Seconds warmup{0};  ///< with the windows that had not settled
  bool is_settled = false;
};

}  // namespace ibccsweep::model
