#pragma once

#include <string_view>

#include "support/time.hpp"

namespace ibccsweep {

/// How long from `now` until the local time `text`: `06:00`, meaning its next occurrence, or
/// `2031-05-17 06:00`. Throws InputError.
Seconds time_until(std::string_view text, WallTime now);

}  // namespace ibccsweep
