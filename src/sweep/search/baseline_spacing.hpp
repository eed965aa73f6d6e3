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

}  // namespace ibccsweep
