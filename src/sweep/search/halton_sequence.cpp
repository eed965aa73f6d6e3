#include "sweep/search/halton_sequence.hpp"

#include <cmath>

#include "support/hash.hpp"

namespace ibccsweep {

namespace {

/// The digits of `number` in `base`, mirrored about the point. In a large base they are also
/// permuted, or the first points would all lie along one diagonal.
double radical_inverse(std::uint64_t number, std::uint64_t base) {
  constexpr std::uint64_t kLargestPlainBase = 13;
  const std::uint64_t factor = base > kLargestPlainBase ? 2 + (mix(base, 0) % (base - 3)) : 1;
  double value = 0;
  for (double weight = 1; number > 0; number /= base) {
    weight /= static_cast<double>(base);
    value += weight * static_cast<double>(number % base * factor % base);
  }
  return value;
}

}  // namespace

HaltonSequence::HaltonSequence(const Space& space, std::uint64_t seed)
    : space_(space), rest_(space.size(), seed) {
  for (std::uint64_t number = 2; bases_.size() < space.shape().size(); ++number) {
    if (std::ranges::any_of(bases_, [&](std::uint64_t prime) { return number % prime == 0; })) {
      continue;
    }
    shifts_.push_back(std::ldexp(static_cast<double>(mix(number, seed) >> 11), -53));
    bases_.push_back(number);
  }
}

std::optional<std::uint64_t> HaltonSequence::next(
    const std::function<bool(std::uint64_t)>& wanted) {
  constexpr std::uint64_t kLongestWalk = 20'000;
  for (; position_ < kLongestWalk; ++position_) {
    Space::Coordinates place;
    for (std::size_t d = 0; d < bases_.size(); ++d) {
      const double phase = std::fmod(shifts_[d] + radical_inverse(position_, bases_[d]), 1);
      place.push_back(static_cast<std::size_t>(phase * static_cast<double>(space_.shape()[d])));
    }
    if (const std::uint64_t point = space_.number(place); wanted(point)) return point;
  }
  for (; rest_position_ < std::min(space_.size(), Space::kMaxPoints); ++rest_position_) {
    if (wanted(rest_[rest_position_])) return rest_[rest_position_];
  }
  return std::nullopt;
}

}  // namespace ibccsweep
