#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "formats/mad.hpp"

// What MadPort and its helper say to each other. Both are the same binary, so values go as bytes.
//
//   helper:  an empty message and a LocalPort, or else a message that says why it cannot start
//   us:      a RetryPolicy, then an array of Request
//   helper:  an array of Reply, in the same order; and so on, until the channel closes
namespace ibccsweep {

/// Set inside `ibccsweep emulate`, to the emulator's private directory.
inline constexpr const char* kEmulatedVariable = "IBCCSWEEP_EMULATED";

struct LocalPort {
  std::array<char, 32> device{};
  unsigned number = 0;
  Guid guid{};

  /// `mlx5_0 port 1`
  [[nodiscard]] std::string name() const {
    return std::string(device.data()) + " port " + std::to_string(number);
  }
};

struct RetryPolicy {
  int milliseconds = 200;
  int tries = 3;
};

template <typename Item>
std::string_view as_message(std::span<const Item> items) {
  static_assert(std::is_trivially_copyable_v<Item>);
  return {static_cast<const char*>(static_cast<const void*>(items.data())), items.size_bytes()};
}

template <typename Item>
std::vector<Item> from_message(std::string_view message) {
  std::vector<Item> items(message.size() / sizeof(Item));
  message.copy(static_cast<char*>(static_cast<void*>(items.data())), items.size() * sizeof(Item));
  return items;
}

}  // namespace ibccsweep
