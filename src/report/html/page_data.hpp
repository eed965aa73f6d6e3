#pragma once

#include "report/export/json.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

/// All that the report's scripts show. templates/report/trials.js describes it.
Json page_data(const Results& results, const Path& directory);

}  // namespace ibccsweep
