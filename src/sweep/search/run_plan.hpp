#pragma once

#include "sweep/search/grid.hpp"

namespace ibccsweep {

/// What a run of a campaign would do.
struct Plan {
  const Campaign& campaign;
  const Grid& grid;
  Strings warnings;
  /// The estimate covers applying the settings, and the workloads that state a duration.
  Seconds estimate{0};
  /// This is the estimate if each workload without a duration runs into its timeout.
  Seconds longest{0};

  std::uint64_t model_bytes = 0;  ///< for each thread of the packet model

  /// `simulating` is what the packet model adds to a trial.
  Plan(const Campaign& planned, const Grid& its_grid, Seconds simulating = Seconds(0),
       std::uint64_t memory = 0);
};

}  // namespace ibccsweep
