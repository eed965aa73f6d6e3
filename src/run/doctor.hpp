#pragma once

#include "run/site_checks.hpp"

namespace ibccsweep {

/// Checks all that a run needs of a site. Changes nothing, and starts no subnet manager.
Findings examine(const Campaign& site_alone);

}  // namespace ibccsweep
