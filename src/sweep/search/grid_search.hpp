#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "sweep/search/search_strategy.hpp"

namespace ibccsweep {

/// The slots that still need a trial, in the grid's order. Points that an earlier run could not
/// apply come last, so that one of them cannot block the rest for good.
class GridSearch : public SearchStrategy {
 public:
  explicit GridSearch(const Inputs& inputs);

  std::optional<Slot> next(std::uint64_t trials_left) override;
  const Slot* peek(std::size_t skipped) override;

 private:
  enum class Turn : std::uint8_t { first, last, never };

  [[nodiscard]] Turn turn_of(const Slot& slot) const;
  std::optional<Slot> draw();

  std::map<std::string, Turn> turns_;  ///< of the slots that have been tried, by key
  Grid::Cursor first_pass_;
  Grid::Cursor last_pass_;

  std::deque<Slot> drawn_;
  bool any_last_ = false;
};

}  // namespace ibccsweep
