#pragma once

#include "traffic/collective_data.hpp"
#include "traffic/mpi/calls.h"
#include "traffic/round_timer.hpp"

namespace ibccsweep {

/// One rank's part in a group that repeats one of the library's collectives.
class MpiCollective {
 public:
  /// `ends` are all of this rank's, and `place` is that of one of them in this collective.
  MpiCollective(Group* group, const std::string& name, std::span<const FlowEnd> ends,
                const CollectivePlace& place);

  /// Runs one round that is not measured, in which the library makes its connections.
  void rehearse();
  /// Does what is due, which in a blocking group is a whole round. Returns false after the last.
  bool advance(Window& window);
  /// Checks the data, and frees the group. No destructor does the latter, because it can wait for
  /// the other ranks, and so would keep a rank that has failed from ending the job.
  void close();

 private:
  enum class Phase : std::uint8_t { resting, awaiting_go_ahead, exchanging, finished };

  /// What one round adds to the count of an end that sends.
  struct Payload {
    std::size_t end = 0;
    std::uint64_t bytes = 0;
  };

  void begin_round(const Window& window);
  void start_exchange();
  void end_round(Window& window);

  Group* group_;
  CollectivePlace place_;
  CollectiveData data_;
  RoundTimer timer_;
  std::vector<Payload> payloads_;
  Phase phase_ = Phase::resting;
};

}  // namespace ibccsweep
