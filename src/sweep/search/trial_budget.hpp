#pragma once

#include "sweep/search/baseline_spacing.hpp"

namespace ibccsweep {

/// How a run spends its trials: what `search` says, with the defaults filled in.
struct TrialBudget {
  SearchMethod method = SearchMethod::grid;
  bool capped = false;          ///< by a budget that is less than the whole grid
  std::uint64_t exploring = 0;  ///< with baselines
  BaselineSpacing spacing;
  unsigned leaders = 0;
  unsigned rounds = 0;
  std::uint64_t confirming = 0;

  /// `points` and `baselines` are those of one round. A run of only some of the campaign's points
  /// tries just those: it is `partial`.
  static TrialBudget of(const Campaign& campaign, std::uint64_t points, std::uint64_t baselines,
                        bool partial);

  [[nodiscard]] std::uint64_t trials() const { return exploring + confirming; }
};

}  // namespace ibccsweep
