#pragma once

#include <vector>

#include "cc/standard/fields.hpp"

namespace ibccsweep::standard {

/// What the parameters read on devices that hold these settings. A parameter on which they differ
/// is left out. Each SL's values are listed too, and the plain names give those of the first SL
/// that has any. The control maps are not held by a device: `switch_control_map` reads 0, and
/// `service_levels` lists the SLs with a setting. A table reads `none`, a preset's name or
/// `current`.
Values agreed_values(const std::vector<Settings>& switches, const std::vector<Settings>& adapters);

}  // namespace ibccsweep::standard
