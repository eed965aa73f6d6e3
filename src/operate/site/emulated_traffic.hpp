#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"

namespace ibccsweep {

/// Within `emulate`: simulates one workload of a campaign, by default its first with flows, under
/// the routes, lanes and CC settings that the emulated fabric holds. From then on its counters rise
/// at those rates. Returns a line that says so.
std::string feed_emulator(const Path& campaign_file,
                          const std::optional<std::string>& workload_name);

}  // namespace ibccsweep
