#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "index/results.hpp"

namespace ibccsweep {

/// The slots that still need a trial, in the grid's order. Points that an earlier run could not
/// apply come last, so that one of them cannot block the rest for good.
class Agenda {
 public:
  Agenda(const Grid& grid, const Results& results);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  std::optional<Slot> next();
  /// The slot that comes after `skipped` more.
  const Slot* peek(std::size_t skipped);

 private:
  enum class Turn : std::uint8_t { first, last, never };

  [[nodiscard]] Turn turn_of(const Slot& slot) const;
  std::optional<Slot> draw();

  std::map<std::string, Turn> turns_;  ///< of the slots that have been tried, by key
  Grid::Cursor first_pass_;
  Grid::Cursor last_pass_;
  std::uint64_t size_ = 0;
  std::deque<Slot> drawn_;
  bool any_last_ = false;
};

}  // namespace ibccsweep
