#pragma once

#include <span>

#include "traffic/transport.hpp"
#include "traffic/verbs/lane.hpp"
#include "traffic/verbs/rail.hpp"

namespace ibccsweep {

/// Keeps the connected `lanes` of `ends` sending, each as its role says, until the window closes.
/// It then goes on until each has delivered one message, so that there is data to check. Other
/// writes are left under way, as harsh throttling would make them slow.
void drive_lanes(std::span<Lane> lanes, std::span<const FlowEnd> ends, std::span<const Rail> rails,
                 Window& window);

}  // namespace ibccsweep
