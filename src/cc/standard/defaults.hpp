#pragma once

#include "cc/sweep_plan.hpp"

namespace ibccsweep::standard {

/// Gives each parameter that the campaign leaves out the base file's value, if that has CC on, or
/// else its default. Throws InputError for a value there that OpenSM would mangle, and else returns
/// true.
bool fill_unset(SweepPlan& plan);

}  // namespace ibccsweep::standard
