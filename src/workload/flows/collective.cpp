#include "workload/flows/collective.hpp"

#include <algorithm>

#include "support/hash.hpp"

namespace ibccsweep {

std::size_t CollectiveRound::steps() const {
  if (collective == Collective::gather || collective == Collective::alltoall) return 1;
  return (collective == Collective::allreduce ? 2 : 1) * (ranks - 1);
}

Exchange CollectiveRound::exchange(std::size_t rank) const {
  if (collective == Collective::gather) {
    return rank == 0 ? Exchange{.receives_from = {1, ranks - 1}} : Exchange{.sends_to = {0, 1}};
  }
  const std::size_t next = (rank + 1) % ranks;
  if (collective == Collective::alltoall) return {{next, ranks - 1}, {next, ranks - 1}};
  return {{next, 1}, {(rank + ranks - 1) % ranks, 1}};
}

std::uint64_t CollectiveRound::message_bytes(std::uint64_t size) const {
  return collective == Collective::gather ? size : std::max<std::uint64_t>(size / ranks, 1);
}

Seconds rest_after(std::uint64_t round, Seconds mean, std::uint64_t seed) {
  return 2 * mean * (static_cast<double>(mix(round, seed) >> 11) * 0x1p-53);
}

}  // namespace ibccsweep
