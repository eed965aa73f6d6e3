#include "traffic/transport.hpp"

namespace ibccsweep {
namespace {

/// Never zero, which is what a buffer holds that nothing has reached.
std::byte byte_at(std::size_t flow, std::size_t offset) {
  const std::uint64_t mixed = (offset + (flow << 32) + 1) * 0x9e3779b97f4a7c15;
  return static_cast<std::byte>(mixed >> 56 | 1);
}

}  // namespace

void FlowEnd::fill(std::span<std::byte> message) const {
  for (std::size_t i = 0; i < message.size(); ++i) message[i] = byte_at(number, i);
}

void FlowEnd::verify(std::span<const std::byte> message) const {
  for (std::size_t i = 0; i < message.size(); ++i) {
    if (message[i] == byte_at(number, i)) continue;
    throw Error("{}: byte {} of {} is not what was sent", label, i, message.size());
  }
}

}  // namespace ibccsweep
