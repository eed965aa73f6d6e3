#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/text.hpp"

// The options of upstream OpenSM 3.3.23, and what it accepts for each. OpenSM itself exits 0 on
// any mistake.
namespace ibccsweep {

/// OpenSM reads this many characters, and takes the rest for another line.
inline constexpr std::size_t kMaxConfigLine = 1022;

struct OptionType {
  enum class Kind : std::uint8_t { flag, number, text };
  Kind kind = Kind::text;
  std::uint64_t max = 0;
};

/// Nothing for an unknown option, and for those that hold a CC parameter.
std::optional<OptionType> option_type(std::string_view name);
Strings option_names();

/// What `true`, `Yes`, `off`, `0` and the like plainly mean.
std::optional<bool> to_flag(std::string_view text);

/// The value as OpenSM must read it. Throws InputError for one that it would misread or ignore.
std::string check_option(std::string_view name, std::string_view value);

}  // namespace ibccsweep
