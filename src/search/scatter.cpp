#include "search/scatter.hpp"

#include <cmath>

#include "support/hash.hpp"

namespace ibccsweep {

Scatter::Scatter(const Space& space, std::uint64_t seed)
    : space_(space), rest_(space.size(), seed) {
  // The powers of the root of x^(d+1) = x + 1, which is the golden ratio for one dimension.
  const std::size_t dimensions = space.shape().size();
  double root = 2;
  for (int i = 0; i < 40; ++i) root = std::pow(1 + root, 1.0 / static_cast<double>(dimensions + 1));
  for (std::size_t d = 0; d < dimensions; ++d) {
    steps_.push_back(std::pow(root, -static_cast<double>(d + 1)));
    phases_.push_back(std::ldexp(static_cast<double>(mix(d, seed) >> 11), -53));
  }
}

std::optional<std::uint64_t> Scatter::next(const std::function<bool(std::uint64_t)>& wanted) {
  constexpr std::uint64_t kMostMisses = 10'000;
  for (; misses_ < kMostMisses; ++misses_) {
    Space::Coordinates place;
    for (std::size_t d = 0; d < steps_.size(); ++d) {
      place.push_back(
          static_cast<std::size_t>(phases_[d] * static_cast<double>(space_.shape()[d])));
    }
    if (const std::uint64_t point = space_.number(place); wanted(point)) return point;
    for (std::size_t d = 0; d < steps_.size(); ++d) {
      phases_[d] = std::fmod(phases_[d] + steps_[d], 1);
    }
  }
  for (; rest_position_ < space_.size(); ++rest_position_) {
    if (wanted(rest_[rest_position_])) return rest_[rest_position_];
  }
  return std::nullopt;
}

}  // namespace ibccsweep
