#include "support/hash.hpp"

#include <endian.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <memory>
#include <random>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"

namespace ibccsweep {

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string digest_file(const std::filesystem::path& path) {
  const Descriptor file = open_file(path, O_RDONLY);
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(),
                                                                              XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::vector<char> buffer(65536);
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) throw_errno("cannot read " + path.string());
    XXH3_64bits_update(state.get(), buffer.data(), count);
  }
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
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
