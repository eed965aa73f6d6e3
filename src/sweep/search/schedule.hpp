#pragma once

#include <deque>
#include <optional>

#include "sweep/search/search_strategy.hpp"

namespace ibccsweep {

/// What to run next: first the grid or the search, and then its leaders again. It goes by the
/// results alone, so a resumed run goes on as if it had never stopped.
class Schedule {
 public:
  /// `results` must be the index's own, which grow as trials are recorded.
  Schedule(const Campaign& campaign, const Grid& grid, const Results& results, bool retry_failed,
           std::span<const Hint> hints);

  /// Counts the planned trials, including those of earlier runs.
  [[nodiscard]] std::uint64_t planned() const { return planned_; }
  /// Counts the planned trials that were still to run when the Schedule was made.
  [[nodiscard]] std::uint64_t left() const { return left_; }

  [[nodiscard]] bool is_done();
  std::optional<Slot> next();
  /// The slot that is likely to come after `skipped` more. Null where that depends on results.
  const Slot* peek(std::size_t skipped);

 private:
  void catch_up();
  [[nodiscard]] std::uint64_t budget_left() const;
  [[nodiscard]] std::uint64_t slots_to_explore(const Grid& grid) const;
  void plan_round();

  const Campaign& campaign_;
  TrialBudget budget_;
  TrialHistory history_;
  std::unique_ptr<SearchStrategy> strategy_;
  std::uint64_t planned_ = 0;
  std::uint64_t left_ = 0;

  std::deque<Slot> queue_;  ///< what is decided: retries, and at the end the confirmation
  /// Retries whose settings could not be applied wait here, so that they do not block the others.
  std::deque<Slot> postponed_;
  bool exploring_ = true;
  unsigned rounds_planned_ = 0;
  std::vector<std::uint64_t> leaders_;  ///< of the latest round
};

}  // namespace ibccsweep
