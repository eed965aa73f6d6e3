#pragma once

#include <memory>

#include "sweep/search/grid.hpp"
#include "sweep/search/trial_history.hpp"

namespace ibccsweep {

/// What another run found at some axis values. It guides a search, and is never taken for a result.
struct Hint {
  Values axes;
  double merit = 0;
};

/// Which slots a run explores, and in what order. The Schedule handles the budget, retries and the
/// confirmation of the leaders.
///
/// A choice must depend only on the campaign and the history, so that a run can be resumed.
class SearchStrategy {
 public:
  /// A strategy works from these. All of them outlive it, except the hints.
  struct Inputs {
    const Campaign& campaign;
    const Grid& grid;
    const Results& results;
    const TrialHistory& history;
    std::span<const Hint> hints;
  };

  /// Makes the strategy that the grid's budget calls for. To replay another run's best points, the
  /// grid strategy is used on a Grid that has only those.
  static std::unique_ptr<SearchStrategy> make(const Inputs& inputs);

  explicit SearchStrategy(const TrialHistory& history) : history_(history) {}
  SearchStrategy(const SearchStrategy&) = delete;
  SearchStrategy& operator=(const SearchStrategy&) = delete;
  virtual ~SearchStrategy() = default;

  /// Nothing if all is explored, or what comes next needs more than `trials_left`.
  virtual std::optional<Slot> next(std::uint64_t trials_left) = 0;

  /// The slot that will come after `skipped` more. Null where that depends on results.
  virtual const Slot* peek(std::size_t /*skipped*/) { return nullptr; }

  /// Is called when a point has all its repeats, and when one of them has been run again.
  virtual void observe(std::uint64_t /*point*/) {}

  /// The points that are worth confirming, the most promising first.
  virtual std::vector<std::uint64_t> leaders() { return history_.ranked_points(); }

 protected:
  [[nodiscard]] const TrialHistory& history() const { return history_; }

 private:
  const TrialHistory& history_;
};

}  // namespace ibccsweep
