#pragma once

#include <cstdint>

namespace ibccsweep {

/// Which way a score or a metric is better.
enum class Direction : std::int8_t { minimize = -1, maximize = 1 };

/// The value with its sign turned if lower is better, so that higher always is.
constexpr double operator*(Direction direction, double value) {
  return static_cast<int>(direction) * value;
}

}  // namespace ibccsweep
