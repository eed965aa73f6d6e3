#include "run/agenda.hpp"

#include "support/signals.hpp"

namespace ibccsweep {

Agenda::Agenda(const Grid& grid, const Results& results)
    : first_pass_(grid), last_pass_(grid), size_(grid.effort().exploring) {
  for (const Trial& trial : results.trials) {
    Turn& turn = turns_[trial.slot.key()];
    if (trial.ran() || turn == Turn::never) {
      turn = Turn::never;  // the Schedule sees to retries
    } else {
      turn = trial.status == Status::not_applied && trial.slot.point ? Turn::last : Turn::first;
      any_last_ = any_last_ || turn == Turn::last;
    }
  }
  if (turns_.empty() || grid.effort().capped) return;
  for (Grid::Cursor cursor(grid); const auto slot = cursor.next();) {
    throw_if_interrupted();
    if (turn_of(*slot) == Turn::never) --size_;
  }
}

Agenda::Turn Agenda::turn_of(const Slot& slot) const {
  return find_in(turns_, slot.key()).value_or(Turn::first);
}

std::optional<Slot> Agenda::next() {
  if (drawn_.empty()) return draw();
  Slot slot = std::move(drawn_.front());
  drawn_.pop_front();
  return slot;
}

const Slot* Agenda::peek(std::size_t skipped) {
  while (drawn_.size() <= skipped) {
    auto slot = draw();
    if (!slot) return nullptr;
    drawn_.push_back(std::move(*slot));
  }
  return &drawn_[skipped];
}

std::optional<Slot> Agenda::draw() {
  while (auto slot = first_pass_.next()) {
    if (turn_of(*slot) == Turn::first) return slot;
  }
  while (auto slot = any_last_ ? last_pass_.next() : std::nullopt) {
    if (turn_of(*slot) == Turn::last) return slot;
  }
  return std::nullopt;
}

}  // namespace ibccsweep
