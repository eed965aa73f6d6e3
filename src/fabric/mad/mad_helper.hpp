#pragma once

#include <string>

namespace ibccsweep {

/// ibsim's library drops the last 32 bytes of each MAD that it receives, and the 64-bit
/// PortXmitWait is among them. So the emulator repeats them in the reserved part of a performance
/// MAD's header, from where `serve_mads` takes them.
namespace dropped_tail {
inline constexpr std::size_t kStart = 224;
inline constexpr std::size_t kCopy = 24;
inline constexpr std::size_t kSize = 32;
}  // namespace dropped_tail

/// Runs the helper process behind a MadPort. This is the only code that calls libibumad.
[[noreturn]] void serve_mads(const std::string& device, unsigned port);

}  // namespace ibccsweep
