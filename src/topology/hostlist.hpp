#pragma once

#include <string_view>

#include "support/text.hpp"

namespace ibccsweep {

inline constexpr std::size_t kMaxHosts = 100'000;

/// Expands `node[01-32,40],r[1-2]n[1-4] login` in the order written. Throws InputError.
Strings expand_hostlist(std::string_view text);

}  // namespace ibccsweep
