#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace ibccsweep {

/// Fills `message` with bytes that depend on `key`, so that misdelivered data is noticed. None of
/// them is zero, so a buffer that nothing has reached fails the check.
void fill_pattern(std::span<std::byte> message, std::size_t key);

/// Throws Error, which starts with `label`, unless `message` is what `fill_pattern` makes of `key`.
void verify_pattern(std::span<const std::byte> message, std::size_t key, std::string_view label);

/// Throws the Error of a message of `size` bytes whose first wrong byte is at `offset`.
[[noreturn]] void fail_data_check(std::string_view label, std::size_t offset, std::size_t size);

}  // namespace ibccsweep
