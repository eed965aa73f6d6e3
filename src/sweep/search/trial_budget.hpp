#pragma once

#include "campaign/campaign.hpp"

namespace ibccsweep {

/// Says how often a run repeats its first baseline to show drift. Such a trial is a control.
struct BaselineSpacing {
  std::uint64_t every = 0;  ///< trials of points between two baselines; 0 for no controls

  /// What the campaign says, or else the default for its kind.
  static BaselineSpacing of(const Campaign& campaign);

  /// Whether a control must come before the next point.
  [[nodiscard]] bool is_due(std::uint64_t points_since_baseline) const {
    return every > 0 && points_since_baseline >= every;
  }

  /// Returns how many controls fall between this many trials of points.
  [[nodiscard]] std::uint64_t controls_among(std::uint64_t points) const {
    return every > 0 ? (points - 1) / every : 0;
  }
};

/// The control before a point with these axes.
Slot control_slot(const Campaign& campaign, const Values& axes, unsigned repeat);

/// How a run spends its trials: what `search` says, with the defaults filled in.
struct TrialBudget {
  SearchMethod method = SearchMethod::grid;
  bool capped = false;          ///< by a budget that is less than the whole grid
  std::uint64_t exploring = 0;  ///< with baselines
  BaselineSpacing spacing;
  /// For each round of the confirmation, how many leaders run in it: the best of the round before.
  std::vector<unsigned> rounds;
  std::uint64_t confirming = 0;

  /// `points` and `baselines` are the counts of one round. A `partial` run, of only some of the
  /// campaign's points, has no controls and no confirmation.
  static TrialBudget of(const Campaign& campaign, std::uint64_t points, std::uint64_t baselines,
                        bool partial);

  /// Returns the budget of a run that has spent `explored` trials before its confirmation. It gets
  /// a shorter confirmation if eliminating leaders no longer fits, as after a small `--extend`.
  [[nodiscard]] TrialBudget after(std::uint64_t explored) const;

  [[nodiscard]] unsigned leaders() const { return rounds.empty() ? 0 : rounds.front(); }
  [[nodiscard]] bool drops_leaders() const {
    return !rounds.empty() && rounds.back() < rounds.front();
  }

  [[nodiscard]] std::uint64_t trials() const { return exploring + confirming; }
};

}  // namespace ibccsweep
