#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "support/time.hpp"

namespace ibccsweep::model {

/// Simulated time is in picoseconds.
using Time = std::int64_t;
using Id = std::uint32_t;

inline constexpr Id kNone = std::numeric_limits<Id>::max();
inline constexpr Time kNever = std::numeric_limits<Time>::max();

inline Time to_time(Seconds span) { return std::llround(span.count() * 1e12); }
inline Seconds to_seconds(Time time) { return Seconds(static_cast<double>(time) * 1e-12); }

/// This is SplitMix64. The standard library is not used, as its distributions are not portable.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

 private:
  std::uint64_t state_;
};

}  // namespace ibccsweep::model
