#pragma once

#include "sweep/search/grid.hpp"

namespace ibccsweep {

/// Writes `conf/opensm_cc<point>.conf` and the rendered files for each point, with `index` and
/// `index.csv`.
///
/// Files that an earlier call wrote, and that nobody has changed since, are replaced or removed.
/// Any other file in the way is an InputError, thrown before anything is written.
void generate(const Campaign& campaign, const Grid& grid, const Path& directory);

}  // namespace ibccsweep
