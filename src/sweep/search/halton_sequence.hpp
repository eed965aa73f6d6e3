#pragma once

#include <functional>
#include <optional>

#include "cc/space.hpp"
#include "sweep/search/shuffle.hpp"

namespace ibccsweep {

/// Points that fill a space evenly however few of them are taken: Halton's sequence, with each
/// dimension shifted by the seed.
class HaltonSequence {
 public:
  HaltonSequence(const Space& space, std::uint64_t seed);

  /// Returns the first point that is `wanted`, if any. `wanted` must never accept one it refused.
  std::optional<std::uint64_t> next(const std::function<bool(std::uint64_t)>& wanted);

 private:
  const Space& space_;
  std::vector<std::uint64_t> bases_;
  std::vector<double> shifts_;
  Shuffle rest_;  ///< for when few points are left, or `where` admits few
  std::uint64_t rest_position_ = 0;
  std::uint64_t position_ = 0;
};

}  // namespace ibccsweep
