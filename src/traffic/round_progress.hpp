#pragma once

#include <vector>

#include "workload/flows/collective.hpp"

namespace ibccsweep {

/// Follows one rank through the steps of a collective's rounds, by counting acknowledgements and
/// arrivals. A gather has one more step at its start, in which the root sends each other rank one
/// empty message as the word to go ahead.
class RoundProgress {
 public:
  /// Each message travels in `parts` parts, one for each queue pair and rail.
  RoundProgress(CollectiveRound round, std::size_t rank, unsigned parts)
      : round_(round), rank_(rank), parts_(parts), early_parts_(round.ranks) {}

  /// Begins the next step, which after a round's last is the first of the next round. Returns the
  /// ranks to send to.
  RankRange begin_step();
  void acknowledge_part() { --unacknowledged_; }
  /// The part may belong to a step that this rank has not yet begun.
  void receive_part(std::size_t from) {
    if (early_parts_[from]++ < 0) --awaited_;
  }

  [[nodiscard]] bool step_is_done() const { return unacknowledged_ == 0 && awaited_ == 0; }
  [[nodiscard]] bool is_last_step() const { return next_step_ == 0; }

 private:
  CollectiveRound round_;
  std::size_t rank_;
  unsigned parts_;
  std::size_t next_step_ = 0;
  std::size_t unacknowledged_ = 0;
  std::size_t awaited_ = 0;
  /// For each rank, the parts that have arrived less those that the steps so far call for.
  std::vector<std::int64_t> early_parts_;
};

}  // namespace ibccsweep
