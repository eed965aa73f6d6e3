#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep::standard {

/// The CC of the specification's Annex A10, set by the `cc_*` options of upstream OpenSM.
const Mechanism& mechanism();

}  // namespace ibccsweep::standard
