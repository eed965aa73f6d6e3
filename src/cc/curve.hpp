#pragma once

#include <cstdint>

#include "cc/table.hpp"
#include "support/choices.hpp"

namespace ibccsweep {

/// How the delay grows from 0 at the first entry to the longest at the last.
enum class Curve : std::uint8_t {
  linear,
  quadratic,
  exponential,  ///< each step cuts the rate by the same factor
};

inline constexpr Choices<Curve, 3> kCurves{{"linear", "quadratic", "exponential"}};

/// The delay, in packet times, that holds a sender to `rate` (a share of its link), and back.
/// Both take the delay for a gap after the packet.
inline double delay_for_rate(double rate) { return (1 / rate) - 1; }
inline double rate_at_delay(double delay) { return 1 / (1 + delay); }

/// A table that ends at or just below `longest_delay` packet times. It has the largest shift, and
/// so the finest steps, that its multipliers and OpenSM's line length allow.
CongestionTable curve_table(Curve curve, double longest_delay, std::size_t length);

}  // namespace ibccsweep
