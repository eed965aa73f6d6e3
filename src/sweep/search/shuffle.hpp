#pragma once

#include <cstdint>

namespace ibccsweep {

/// A seeded random order of 0 to size-1 that takes no memory: a Feistel network, applied again
/// until its result is in range.
class Shuffle {
 public:
  Shuffle(std::uint64_t size, std::uint64_t seed);

  std::uint64_t operator[](std::uint64_t position) const;

 private:
  std::uint64_t size_;
  std::uint64_t seed_;
  unsigned half_bits_;
};

}  // namespace ibccsweep
