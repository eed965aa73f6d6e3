#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace ibccsweep {

/// XXH3 in 16 hex digits. It notices change; it is no defence against forgery.
std::string digest(std::string_view bytes);

/// Returns the digest of a file's contents, without holding them all in memory.
std::string digest_file(const std::filesystem::path& path);

/// A well-mixed function of both arguments, the same on every platform.
std::uint64_t mix(std::uint64_t value, std::uint64_t seed);

/// 16 unpredictable hex digits.
std::string random_token();

}  // namespace ibccsweep
