#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep::dcqcn {

/// DCQCN in the packet model. The states must outlive it.
std::unique_ptr<model::CongestionControl> simulated_control(Imitation::StateOf state_of);

}  // namespace ibccsweep::dcqcn
