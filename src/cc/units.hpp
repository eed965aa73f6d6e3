#pragma once

#include <bitset>
#include <chrono>

namespace ibccsweep {

inline constexpr unsigned kServiceLevels = 16;
inline constexpr unsigned kAllLevels = 0xffff;

/// One tick of the CCTI timer.
inline constexpr std::chrono::nanoseconds kTimerTick{1024};

/// Bit n stands for switch port n. Bit 255 is reserved.
using PortMask = std::bitset<256>;

}  // namespace ibccsweep
