#pragma once

#include "formats/qos_policy.hpp"
#include "operate/site/live_site.hpp"
#include "results/analysis/inspection.hpp"

namespace ibccsweep {

/// What `deploy` and `inspect` say once storage has been found on its own SL.
std::string describe_storage_level(const StorageRule& rule);

/// Asks OpenSM for the paths to and from storage, and each port for its SL-to-VL table. Returns
/// what differs from `rule`, and from the tables of `config`.
std::vector<Inspection::Drift> check_storage_level(const LiveSite& site, const ConfigFile& config,
                                                   const StorageRule& rule);

}  // namespace ibccsweep
