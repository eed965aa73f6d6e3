#pragma once

#include "cc/tuning_space.hpp"

namespace ibccsweep::dcqcn {

/// Times are in proportion to a packet's, and rates to the link's.
TuningSpace space_for(const TuningScale& scale);

}  // namespace ibccsweep::dcqcn
