#pragma once

#include "campaign/workload.hpp"

namespace ibccsweep {

/// The keys of a workload that has `flows` or `pattern`. Its `hosts` and times must have been read.
void read_traffic(const Yaml& yaml, const Strings& placeholders, const Site* site,
                  Workload& workload);

/// Hosts that the site must list, if it lists any.
Strings read_known_hosts(const Yaml& yaml, const Site* site);

}  // namespace ibccsweep
