#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "results/analysis/statistics.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

/// How good a point is. Searches, confirmation, `best`, `status` and heat maps all rank by this.
struct Merit {
  /// Whether most of its ok trials met the constraints. A trial that failed has no vote.
  bool feasible = false;
  /// The mean, with its sign turned if lower is better; nothing if no trial has a number.
  std::optional<double> value;

  /// `name` is a metric, or `score`.
  static Merit of(std::span<const Trial* const> trials, Direction direction,
                  const std::string& name = "score");

  /// Whether the point may win.
  [[nodiscard]] bool counts() const { return feasible && value; }

  /// Any feasible point is ahead of any other.
  auto operator<=>(const Merit&) const = default;
};

/// The entries that count, the best first. Equal ones keep their order.
template <typename Entry>
std::vector<Entry> rank(std::vector<std::pair<Merit, Entry>> entries) {
  std::erase_if(entries, [](const auto& entry) { return !entry.first.counts(); });
  std::ranges::stable_sort(entries, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<Entry> order;
  for (auto& [merit, entry] : entries) order.push_back(std::move(entry));
  return order;
}

/// All that is known of one point, or of one baseline for one combination of the other axes.
struct Standing {
  const Slot& slot;                  ///< This is the slot of its first trial.
  std::vector<const Trial*> trials;  ///< These are the last attempts at its slots, if they ran.

  /// Summarises the trials that have a number for `name`, which is a metric or `score`.
  [[nodiscard]] std::optional<Summary> summary(const std::string& name = "score") const;
  /// Whether most of its ok trials met the constraints.
  [[nodiscard]] bool feasible() const;
  /// Whether the packet model ran out of time in one of its trials.
  [[nodiscard]] bool is_unsettled() const {
    return std::ranges::any_of(trials, &Trial::is_unsettled);
  }
  /// Returns a copy with only the confirmation trials whose number is at least `first`.
  [[nodiscard]] Standing confirmation(std::uint64_t first) const;
};

/// The trials of a results directory, grouped by point or baseline. It points into the results.
struct Standings {
  explicit Standings(const Results& results);

  /// The feasible points that have a score, the best mean first.
  [[nodiscard]] std::vector<const Standing*> ranked() const;
  /// The ranked points that are not refuted.
  [[nodiscard]] std::vector<const Standing*> contenders() const;

  /// Whether it failed, or was not feasible, when it was last run again as a leader.
  [[nodiscard]] bool is_refuted(const Standing& standing) const;
  /// The baseline of `kind` that a point with these axes is compared with.
  [[nodiscard]] const Standing* baseline_for(const Values& axes, Baseline kind) const;

  /// A warning for each baseline whose score has moved over the run.
  [[nodiscard]] Strings drift() const;

  const Space& space;
  Direction direction;  ///< This says which way the score is better.
  /// The number of the first trial after the search last explored. Confirmations before it do not
  /// count, because they compared other leaders at another time.
  std::uint64_t confirmation_start = 0;
  std::size_t slots = 0;  ///< This counts the slots with an attempt, whether or not it ran.
  std::map<std::uint64_t, Standing> points;
  /// These points have a confirmation trial from `confirmation_start` on.
  std::set<std::uint64_t> run_again;
  std::map<std::string, Standing> baselines;
};

}  // namespace ibccsweep
