#include "support/hash.hpp"

#include <endian.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <random>

namespace ibccsweep {

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::uint64_t mix(std::uint64_t value, std::uint64_t seed) {
  const std::uint64_t bytes = htole64(value);
  return XXH64(&bytes, sizeof bytes, seed);
}

std::string random_token() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace ibccsweep
