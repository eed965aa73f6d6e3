#pragma once

#include <span>

#include "workload/flows/plan.hpp"

namespace ibccsweep {

/// What carries flows on hardware. The program for each is `ibccsweep-<name>`.
enum class Traffic : std::uint8_t { verbs, mpi, perftest };

inline constexpr Choices<Traffic, 3> kTrafficKinds{{"verbs", "mpi", "perftest"}};

/// Throws InputError if `traffic` cannot send the groups as they are written.
void check_limits(Traffic traffic, std::span<const FlowGroup> groups);

/// ibccsweep-mpi asks UCX for at most this many connections between two hosts.
inline constexpr unsigned kMostMpiConnections = 8;

/// The messages that may be under way on one queue pair of ibccsweep-verbs.
unsigned send_depth(const FlowShape& shape);
/// The receives that one queue pair of a collective keeps posted, so that no sender waits for one.
unsigned receive_depth(const CollectiveRound& round);

/// The least memory that the busiest host of `plan` must be allowed to lock, in bytes: a message
/// for each flow and rail that it sends or receives, and their queues. The plan does not say how
/// many ports a host has, so `rails: all` counts as one rail.
std::uint64_t locked_bytes(const TrafficPlan& plan);

/// ib_write_bw takes whole seconds, and leaves out as much at the end as at the start.
struct PerftestTimes {
  unsigned margin = 1;
  unsigned total = 3;

  /// Computes the times for one step of `plan`, rounded up to whole seconds.
  explicit PerftestTimes(const TrafficPlan& plan);
};

/// How long the flows send, in all.
Seconds sending_time(Traffic traffic, const TrafficPlan& plan);

}  // namespace ibccsweep
