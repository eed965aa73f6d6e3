#pragma once

#include <memory>

#include "cc/emulated_settings.hpp"

namespace ibccsweep::standard {

/// Answers the standard attributes, and obeys the console's `capacity`, `short-masks` and
/// `no-starvation`.
std::unique_ptr<EmulatedSettings> emulated_port(const Node& node);

}  // namespace ibccsweep::standard
