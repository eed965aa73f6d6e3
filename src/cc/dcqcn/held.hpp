#pragma once

#include "cc/dcqcn/fields.hpp"
#include "cc/mechanism.hpp"

namespace ibccsweep::dcqcn {

/// The settings that one policy must have in order to give all these ports what they hold.
///
/// Throws InputError, naming the field and two ports, if no policy can. That is no obstacle while
/// the field has no effect, because no switch marks or no adapter takes part; it is then unknown.
Settings settings_held_by(std::span<const RestoreRules::HeldState> ports);

}  // namespace ibccsweep::dcqcn
