#include "traffic/pattern.hpp"

#include <cstdint>

#include "support/error.hpp"

namespace ibccsweep {
namespace {

std::byte byte_at(std::size_t key, std::size_t offset) {
  const std::uint64_t mixed = (offset + (key << 32) + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::byte>(mixed >> 56 | 1);
}

}  // namespace

void fill_pattern(std::span<std::byte> message, std::size_t key) {
  for (std::size_t i = 0; i < message.size(); ++i) message[i] = byte_at(key, i);
}

void verify_pattern(std::span<const std::byte> message, std::size_t key, std::string_view label) {
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (message[i] != byte_at(key, i)) fail_data_check(label, i, message.size());
  }
}

void fail_data_check(std::string_view label, std::size_t offset, std::size_t size) {
  throw Error("{}: the data check failed, because byte {} of {} is not what was sent", label,
              offset, size);
}

}  // namespace ibccsweep
