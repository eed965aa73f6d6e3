#include "sweep/search/shuffle.hpp"

#include <bit>
#include <utility>

#include "support/hash.hpp"

namespace ibccsweep {

Shuffle::Shuffle(std::uint64_t size, std::uint64_t seed)
    : size_(size), seed_(seed), half_bits_((static_cast<unsigned>(std::bit_width(size)) / 2) + 1) {}

std::uint64_t Shuffle::operator[](std::uint64_t position) const {
  constexpr std::uint64_t kRounds = 8;
  const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
  do {
    std::uint64_t left = position >> half_bits_;
    std::uint64_t right = position & mask;
    for (std::uint64_t round = 0; round < kRounds; ++round) {
      left = std::exchange(right, left ^ (mix((right * kRounds) + round, seed_) & mask));
    }
    position = left << half_bits_ | right;
  } while (position >= size_);
  return position;
}

}  // namespace ibccsweep
