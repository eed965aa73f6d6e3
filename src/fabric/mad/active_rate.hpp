#pragma once

#include <optional>

#include "formats/mad.hpp"

namespace ibccsweep {

/// Reads a link's rate from its port's PortInfo. Returns nothing for an unknown width or speed.
/// `capabilities` is the PortInfo that holds the port's capability masks: that of port 0 on a
/// switch, and the port's own elsewhere.
std::optional<LinkRate> active_rate(const Mad& port_info, const Mad& capabilities);

}  // namespace ibccsweep
