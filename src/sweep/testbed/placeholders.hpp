#pragma once

#include "results/index/trial.hpp"

namespace ibccsweep {

/// What `{{name}}` stands for. `trial` may be null, which leaves all that it would give empty.
Lookup placeholders(const Campaign& campaign, const Path& results, const Trial* trial);

}  // namespace ibccsweep
