#pragma once

#include "operate/scenario.hpp"
#include "operate/tune/remedy.hpp"
#include "results/analysis/recommendation.hpp"

namespace ibccsweep::tuning {

using Change = Recommendation::Change;
using Changes = std::vector<Change>;

/// A change of one measure that has not been judged yet.
Change change_of(const Scenario& scenario, const Measure& measure, double before, double after);

/// The share that a change loses. It is 0 for a gain, for a time that hardly grows, and for a job
/// that only makes room for a freed neighbour.
double loss_of(const Change& change);

/// The change that loses most, or one that loses nothing if there is none.
Change worst_of(const Changes& changes);

/// Of the changes that only make room, the one that gives up most. It has no name if there is none.
Change most_room_made(const Changes& changes);

/// How many times as fast the targets are, on their geometric mean.
double factor_of_targets(const Changes& changes);

/// What is known of one remedy.
struct Appraisal {
  Remedy remedy;
  Changes changes;  ///< against today, in the scenarios that were there from the start
  Changes losses;   ///< the changes by which losses are counted, in every scenario that was tried
  bool is_measured = false;
  bool is_proven = true;  ///< It is false if the measurements failed, or were too noisy to tell.

  [[nodiscard]] double factor() const { return factor_of_targets(changes); }
  [[nodiscard]] double worst_loss() const { return loss_of(worst_of(losses)); }
  /// The target that gains most.
  [[nodiscard]] Change best_target() const;
  [[nodiscard]] bool has_gain() const;
  [[nodiscard]] bool passes(double tolerance) const {
    return is_proven && has_gain() && worst_loss() <= tolerance;
  }
};

/// Of the remedies that pass and gain about as much as the best, the smallest change. A config of
/// `--against` is only there to compare with. Returns null if none passes.
const Appraisal* choose_remedy(const std::vector<Appraisal>& appraisals, double tolerance);

}  // namespace ibccsweep::tuning
