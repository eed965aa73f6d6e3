#pragma once

#include <cstdlib>
#include <span>

#include "traffic/verbs/rdma_port.hpp"

namespace ibccsweep {

/// Zeroed memory that one port can send from or write to.
struct RegisteredMemory {
  Owned<std::byte, ::free> memory;
  std::span<std::byte> bytes;
  Owned<ibv_mr, ibv_dereg_mr> region;
};

/// One port that a rank sends from, with what all queue pairs on that port share.
class Rail {
 public:
  explicit Rail(RdmaPort port);

  [[nodiscard]] const RdmaPort& port() const { return port_; }
  [[nodiscard]] ibv_pd* domain() const { return domain_.get(); }
  [[nodiscard]] ibv_cq* completions() const { return completions_.get(); }

  /// Replaces the completion queue, which no queue pair may use any longer.
  void renew_completions(unsigned entries);
  /// Peers can write to the memory only if it `is_target`.
  [[nodiscard]] RegisteredMemory allocate(std::size_t size, bool is_target) const;

  /// Returns the part of `room` that it has filled with completions.
  [[nodiscard]] std::span<ibv_wc> poll(std::span<ibv_wc> room) const {
    const int count = ibv_poll_cq(completions_.get(), static_cast<int>(room.size()), room.data());
    if (count < 0) throw Error("cannot poll the completion queue of {}", port_.device);
    return room.first(count);
  }

 private:
  RdmaPort port_;
  Owned<ibv_pd, ibv_dealloc_pd> domain_;
  Owned<ibv_cq, ibv_destroy_cq> completions_;
};

}  // namespace ibccsweep
