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

  /// `points` and `baselines` are those of one round. A run of only some of the campaign's points
  /// tries just those: it is `partial`.
  static TrialBudget of(const Campaign& campaign, std::uint64_t points, std::uint64_t baselines,
                        bool partial);

  /// For a run that has spent `explored` trials before its confirmation. If the usual elimination
  /// of leaders no longer fits, as after a small `--extend`, it gets the shorter confirmation.
  [[nodiscard]] TrialBudget after(std::uint64_t explored) const;

  [[nodiscard]] unsigned leaders() const { return rounds.empty() ? 0 : rounds.front(); }
  [[nodiscard]] bool drops_leaders() const {
    return !rounds.empty() && rounds.back() < rounds.front();
  }

  [[nodiscard]] std::uint64_t trials() const { return exploring + confirming; }
};

}  // namespace ibccsweep
