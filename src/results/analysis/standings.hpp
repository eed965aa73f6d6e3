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
  Slot slot;                         ///< of its first trial
  std::vector<const Trial*> trials;  ///< the last attempt at each slot that ran, in order

  /// Of the trials that have a number for `name`: a metric, or `score`.
  [[nodiscard]] std::optional<Summary> summary(const std::string& name = "score") const;
  /// Whether most of its ok trials met the constraints.
  [[nodiscard]] bool feasible() const;
  /// With only the trials that confirm it, of those from number `first` on.
  [[nodiscard]] Standing confirmation(std::uint64_t first) const;
};

/// The trials of a results directory, by what they tried.
struct Standings {
  explicit Standings(const Results& results);

  /// The feasible points that have a score, the best mean first.
  [[nodiscard]] std::vector<const Standing*> ranked() const;
  /// Those of them that are not refuted.
  [[nodiscard]] std::vector<const Standing*> contenders() const;

  /// Whether it failed, or was not feasible, when it was last run again as a leader.
  [[nodiscard]] bool is_refuted(const Standing& standing) const;
  /// The baseline of `kind` that a point with these axes is compared with.
  [[nodiscard]] const Standing* baseline_for(const Values& axes, Baseline kind) const;

  /// A warning for each baseline whose score has moved over the run.
  [[nodiscard]] Strings drift() const;

  const Space& space;
  Direction direction;  ///< of the score
  /// The first trial after all exploring. An earlier confirmation was of other leaders, on another
  /// day.
  std::uint64_t confirmation_start = 0;
  std::size_t slots = 0;  ///< those with an attempt, whether or not it ran
  std::map<std::uint64_t, Standing> points;
  std::set<std::uint64_t>
      run_again;  ///< the points with a confirmation from `confirmation_start` on
  std::map<std::string, Standing> baselines;
};

}  // namespace ibccsweep
