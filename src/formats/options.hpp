#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/choices.hpp"
#include "support/text.hpp"

// The options of OpenSM, and what it accepts for each. OpenSM itself exits 0 on any mistake.
namespace ibccsweep {

/// OpenSM reads this many characters, and takes the rest for another line.
inline constexpr std::size_t kMaxConfigLine = 1022;

/// Upstream's OpenSM has an option for each CC field. NVIDIA's has none of those: it has a switch,
/// and a policy file.
enum class Dialect : std::uint8_t { upstream, nvidia };
inline constexpr Choices<Dialect, 2> kDialects{{"upstream", "NVIDIA's"}};

namespace nvidia {
inline constexpr const char* kSwitch = "mlnx_congestion_control";
inline constexpr const char* kIgnore = "0";  ///< which leaves the last settings on the fabric
inline constexpr const char* kDisable = "1";
inline constexpr const char* kEnable = "2";
inline constexpr const char* kPolicyFile = "congestion_control_policy_file";
inline constexpr const char* kAlgorithms = "ppcc_algo_dir";
inline constexpr std::array<std::string_view, 3> kCcOptions{kSwitch, kPolicyFile, kAlgorithms};
}  // namespace nvidia

struct OptionType {
  enum class Kind : std::uint8_t { flag, number, text };
  Kind kind = Kind::text;
  std::uint64_t max = 0;
  std::optional<Dialect> only;  ///< nothing if both have it
};

/// Whether `name` is one of upstream's options that hold a CC setting, such as `cc_cct`.
bool holds_cc_setting(std::string_view name);
/// Whether it is one of those that take an SL before their value.
bool takes_service_level(std::string_view name);
/// Whether `key`, which may end in an SL, holds a CC setting or is `congestion_control`.
bool is_cc_option(std::string_view key);
/// Whether it turns CC on or off, or holds or names CC settings, in either dialect.
bool is_about_cc(std::string_view key);

/// Nothing for an unknown option, and for those that hold a CC parameter.
std::optional<OptionType> option_type(std::string_view name);
Strings option_names();

/// Whether its value is a file that OpenSM reads.
bool names_input_file(const std::string& option);

/// What `true`, `Yes`, `off`, `0` and the like plainly mean.
std::optional<bool> to_flag(std::string_view text);

/// Whether only NVIDIA's OpenSM gives the option this value, as with `routing_engine ar_updn`.
bool is_nvidia_value(std::string_view name, std::string_view value);

/// The value as OpenSM must read it. Throws InputError for one that it would misread or ignore.
/// An option that we do not know is taken for text.
std::string check_option(std::string_view name, std::string_view value, Dialect dialect);

}  // namespace ibccsweep
