#pragma once

#include <string>
#include <vector>

#include "cc/port_protocol.hpp"
#include "cc/standard/settings.hpp"

namespace ibccsweep::standard {

// The control maps are never compared: what a device returns in them is not specified.
std::vector<Difference> switch_differences(const Settings& wanted, const Settings& found);
/// Of the table, only the length or the first entry that differs is listed.
std::vector<Difference> adapter_differences(const Settings& wanted, const Settings& found);

}  // namespace ibccsweep::standard
