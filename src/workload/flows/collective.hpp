#pragma once

#include <cstddef>
#include <cstdint>

#include "support/choices.hpp"
#include "support/time.hpp"

// The order in which the ranks of a collective send. The packet model and ibccsweep-verbs both
// follow it.
namespace ibccsweep {

/// An operation of all of a group's hosts, which they repeat in rounds.
enum class Collective : std::uint8_t {
  allreduce,  ///< around a ring, in 2 (n - 1) steps
  alltoall,   ///< each to all others at once
  allgather,  ///< around a ring, in n - 1 steps
  gather,     ///< all others to rank 0 at once, which then tells them to start the next round
};

inline constexpr Choices<Collective, 4> kCollectives{
    {"allreduce", "alltoall", "allgather", "gather"}};

/// `count` consecutive ranks from `first` on. After the last rank comes rank 0.
struct RankRange {
  std::size_t first = 0;
  std::size_t count = 0;

  bool operator==(const RankRange&) const = default;
};

/// What one rank does in one step. It begins the next step when the messages that it sends have
/// been acknowledged, and those that it receives have arrived.
struct Exchange {
  RankRange sends_to;
  RankRange receives_from;
};

/// The steps of one round of a collective among `ranks` hosts.
struct CollectiveRound {
  Collective collective = Collective::allreduce;
  std::size_t ranks = 2;

  [[nodiscard]] std::size_t steps() const;
  /// A rank has the same partners in every step.
  [[nodiscard]] Exchange exchange(std::size_t rank) const;
  /// What one rank sends to another in one step, if the group's `size` is `size`. The queue pairs
  /// and rails between the two each carry an equal part of it.
  [[nodiscard]] std::uint64_t message_bytes(std::uint64_t size) const;
};

/// Returns the rest after round number `round`, which is evenly spread from 0 to twice `mean`. All
/// ranks that use the same `seed` rest equally long, so that none waits for another's rest.
Seconds rest_after(std::uint64_t round, Seconds mean, std::uint64_t seed);

}  // namespace ibccsweep
