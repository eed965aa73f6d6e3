#pragma once

#include "formats/config_file.hpp"

namespace ibccsweep {

/// The options in which two configs differ, but for keys, as lines with - and +.
std::string changed_options(const ConfigFile& before, const ConfigFile& after);

}  // namespace ibccsweep
