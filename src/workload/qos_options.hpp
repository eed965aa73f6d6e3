#pragma once

#include "formats/config_file.hpp"
#include "model/service_levels.hpp"

namespace ibccsweep {

/// Returns the virtual lanes that OpenSM sets up under `base`, once `changes` are made to it.
model::ServiceLevels service_levels_under(const ConfigFile& base, const Options& changes);

}  // namespace ibccsweep
