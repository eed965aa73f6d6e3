#pragma once

#include "sweep/search/baseline_spacing.hpp"

namespace ibccsweep {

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
