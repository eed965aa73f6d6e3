#pragma once

#include <vector>

#include "traffic/verbs/queue_pair.hpp"

namespace ibccsweep {

/// A queue pair of a flow, and the writes that it posts again and again. Its work requests have
/// its index among the rank's lanes as their ID.
struct Lane {
  enum class Role : std::uint8_t {
    target,      ///< It is only written to, which takes no work.
    stream,      ///< It keeps its send queue full.
    burst,       ///< It sends one message, and rests.
    probe,       ///< It times one small message after another.
    collective,  ///< It sends or receives its part of each message of a collective.
  };

  QueuePair pair;
  std::size_t end = 0;
  Role role = Role::target;
  unsigned batches = 1;  ///< under way at a time
  ibv_sge source{};
  std::vector<ibv_send_wr> batch;  ///< only the last of which completes visibly

  void post() { pair.post(batch.front()); }
};

}  // namespace ibccsweep
