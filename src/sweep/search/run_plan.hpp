#pragma once

#include "sweep/search/grid.hpp"

namespace ibccsweep {

/// What a run of a campaign would do.
struct Plan {
  const Campaign& campaign;
  const Grid& grid;
  Strings warnings;
  /// Applying settings, and the workloads that state a duration.
  Seconds estimate{0};
  /// The same, if each workload with no duration ran into its timeout.
  Seconds longest{0};

  std::uint64_t model_bytes = 0;  ///< for each thread of the packet model

  /// `simulating` is what the packet model adds to a trial.
  Plan(const Campaign& planned, const Grid& its_grid, Seconds simulating = Seconds(0),
       std::uint64_t memory = 0);
};

}  // namespace ibccsweep
