#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep::dcqcn {

/// DCQCN, the CC of NVIDIA's HDR and NDR switches, which a policy file of NVIDIA's OpenSM sets.
const Mechanism& mechanism();

}  // namespace ibccsweep::dcqcn
