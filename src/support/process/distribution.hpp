#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ibccsweep {

/// The software that ibccsweep runs or loads, but does not ship in its own packages.
enum class Software : std::uint8_t { opensm, ibsim, umad2sim };

/// A clause for an error: how to get `software` on the distribution that `os_release` describes.
std::string how_to_install(Software software, std::string_view os_release);
/// The same for this machine, by its /etc/os-release.
std::string how_to_install(Software software);

}  // namespace ibccsweep
