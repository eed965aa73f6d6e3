#pragma once

#include "sweep/checks/site_checks.hpp"

namespace ibccsweep {

/// Checks all that a run needs of its site. Changes no setting, and starts no subnet manager. On
/// hardware it sends the campaign's flows for a second or, if there are no workloads, one flow from
/// each of the site's hosts.
Findings examine(const Campaign& campaign);

}  // namespace ibccsweep
