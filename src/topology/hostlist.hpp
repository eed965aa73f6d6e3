#pragma once

#include <string_view>

#include "support/text.hpp"

namespace ibccsweep {

inline constexpr std::size_t kMaxHosts = 100'000;

/// Expands `node[01-32,40],r[1-2]n[1-4] login` in the order written. Throws InputError.
Strings expand_hostlist(std::string_view text);

/// Writes names as `node[01-03,07],oss1`: sorted, and each once.
std::string to_hostlist(const Strings& hosts);

}  // namespace ibccsweep
