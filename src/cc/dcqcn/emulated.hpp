#pragma once

#include "cc/dcqcn/fields.hpp"
#include "cc/mechanism.hpp"

namespace ibccsweep::dcqcn {

/// A port that answers the vendor attributes. It starts with all of them zero, which is CC off.
std::unique_ptr<EmulatedSettings> emulated_port(const Node& node);

/// Sets the known fields on a port, and leaves the others as they are.
Imitation::StandIn setter_of(Settings settings);

}  // namespace ibccsweep::dcqcn
