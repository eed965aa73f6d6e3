#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/dialect.hpp"
#include "support/choices.hpp"
#include "support/text.hpp"

// The options of OpenSM, and what it accepts for each. OpenSM itself exits 0 on any mistake.
namespace ibccsweep {

/// OpenSM reads this many characters, and takes the rest for another line.
inline constexpr std::size_t kMaxConfigLine = 1022;

struct OptionType {
  enum class Kind : std::uint8_t { flag, number, text };
  Kind kind = Kind::text;
  std::uint64_t max = 0;
  const Dialect* only = nullptr;  ///< Null if both dialects have it.
  bool is_of_added_mechanism = false;
};

/// Whether `name` is one of upstream's options that hold a CC setting, such as `cc_cct`.
bool holds_cc_setting(std::string_view name);
/// Whether it is one of those that take an SL before their value.
bool takes_service_level(std::string_view name);
/// Whether `key`, which may end in an SL, holds a CC setting or is `congestion_control`.
bool is_cc_option(std::string_view key);
/// Whether it turns CC on or off, or holds or names CC settings, in either dialect.
bool is_about_cc(std::string_view key);
/// Whether a mechanism writes this option. None writes the folder of PPCC algorithms.
inline bool is_written_by_mechanism(std::string_view key) {
  return is_about_cc(key) && key != nvidia::kAlgorithms;
}

/// Nothing for an unknown option, and for those that hold a CC parameter.
std::optional<OptionType> option_type(std::string_view name);
Strings option_names();
/// Makes an option known that holds a CC setting of a mechanism which a program brings along.
void add_cc_option(std::string_view name, const Dialect& dialect);

/// Whether its value is a file that OpenSM reads.
bool names_input_file(const std::string& option);

/// What `true`, `Yes`, `off`, `0` and the like plainly mean.
std::optional<bool> to_flag(std::string_view text);

/// Whether only NVIDIA's OpenSM gives the option this value, as with `routing_engine ar_updn`.
bool is_nvidia_value(std::string_view name, std::string_view value);

/// The value as OpenSM must read it. Throws InputError for one that it would misread or ignore.
/// An option that we do not know is taken for text.
std::string check_option(std::string_view name, std::string_view value, const Dialect& dialect);

/// What OpenSM makes of one value in opensm.conf. This follows the parser of release 3.3.23.
struct OptionReading {
  /// One spelling for each value that has an effect of its own: a decimal number, `TRUE` or
  /// `FALSE`, or a table as the ports get it. There is none if OpenSM ignores the line.
  std::optional<std::string> meaning;
  /// How that differs from what the line seems to say. It is empty if the line is read as meant.
  std::string complaint;
};

/// Whether we know the option. The key may include an SL.
bool is_known_option(std::string_view key);

/// The value of an option that we do not know means its own text.
OptionReading read_as_opensm(std::string_view name, const std::string& value,
                             const Dialect& dialect);

}  // namespace ibccsweep
