#pragma once

#include "report/export/json.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep {

/// All that the report's scripts show. templates/report/trials.js describes it.
Json page_data(const Results& results, const Path& directory);

/// By trial: raw output, flows over time and ports. They are for the leaders, the baselines and the
/// failures in turn, for as long as there is room. `winner` may be null.
Json trial_details(const Results& results, const Standings& standings, const Standing* winner,
                   const Path& directory);

}  // namespace ibccsweep
