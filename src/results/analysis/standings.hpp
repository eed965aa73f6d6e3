#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/analysis/merit.hpp"
#include "results/analysis/statistics.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

/// All that is known of one point, or of one baseline for one combination of the other axes.
struct Standing {
  const Slot& slot;                  ///< This is the slot of its first trial.
  std::vector<const Trial*> trials;  ///< These are the last attempts at its slots, if they ran.

  /// Summarises the trials that have a number for `name`, which is a metric or `score`.
  [[nodiscard]] std::optional<Summary> summary(const std::string& name = "score") const;
  /// Whether most of its ok trials met the constraints.
  [[nodiscard]] bool feasible() const;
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
