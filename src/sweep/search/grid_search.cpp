#include "sweep/search/grid_search.hpp"

namespace ibccsweep {

GridSearch::GridSearch(const Inputs& inputs)
    : SearchStrategy(inputs.history), first_pass_(inputs.grid), last_pass_(inputs.grid) {
  for (const Trial& trial : inputs.results.trials) {
    Turn& turn = turns_[trial.slot.key()];
    if (trial.ran() || turn == Turn::never) {
      turn = Turn::never;  // the Schedule handles retries
    } else {
      turn = trial.status == Status::not_applied && trial.slot.point ? Turn::last : Turn::first;
      any_last_ = any_last_ || turn == Turn::last;
    }
  }
}

GridSearch::Turn GridSearch::turn_of(const Slot& slot) const {
  return find_in(turns_, slot.key()).value_or(Turn::first);
}

std::optional<Slot> GridSearch::next(std::uint64_t trials_left) {
  if (trials_left == 0) return std::nullopt;
  if (drawn_.empty()) return draw();
  Slot slot = std::move(drawn_.front());
  drawn_.pop_front();
  return slot;
}

const Slot* GridSearch::peek(std::size_t skipped) {
  while (drawn_.size() <= skipped) {
    auto slot = draw();
    if (!slot) return nullptr;
    drawn_.push_back(std::move(*slot));
  }
  return &drawn_[skipped];
}

std::optional<Slot> GridSearch::draw() {
  while (auto slot = first_pass_.next()) {
    if (turn_of(*slot) == Turn::first) return slot;
  }
  while (auto slot = any_last_ ? last_pass_.next() : std::nullopt) {
    if (turn_of(*slot) == Turn::last) return slot;
  }
  return std::nullopt;
}

}  // namespace ibccsweep
