#pragma once

#include <compare>

#include "support/time.hpp"

namespace ibccsweep {

/// A data rate in 10^9 bit/s. It is a type because benchmarks also report MB/s and MiB/s.
class Gbps {
 public:
  constexpr Gbps() = default;
  constexpr explicit Gbps(double count) : count_(count) {}

  [[nodiscard]] constexpr double count() const { return count_; }
  [[nodiscard]] constexpr double bytes_in(Seconds span) const {
    return span.count() * count_ * 1e9 / 8;
  }

  auto operator<=>(const Gbps&) const = default;

 private:
  double count_ = 0;
};

}  // namespace ibccsweep
