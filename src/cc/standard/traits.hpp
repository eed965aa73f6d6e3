#pragma once

#include "cc/mechanism.hpp"
#include "cc/standard/settings.hpp"

namespace ibccsweep::standard {

/// Describes complete settings by what they do to a sender.
SearchGuide::Traits traits_of(const Settings& settings);

}  // namespace ibccsweep::standard
