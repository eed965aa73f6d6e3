#pragma once

#include <string>

namespace ibccsweep {

/// Opens a device through libibverbs, as traffic would, and describes its port. An empty `device`
/// means the first. Throws Error with what to do.
std::string probe_verbs(const std::string& device, unsigned port);

}  // namespace ibccsweep
