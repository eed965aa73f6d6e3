#pragma once

#include <array>
#include <string_view>

namespace ibccsweep {

/// The options by which NVIDIA's OpenSM sets CC. Only `formats` and the mechanisms name them.
namespace nvidia {
inline constexpr const char* kSwitch = "mlnx_congestion_control";
inline constexpr const char* kIgnore = "0";  ///< This leaves the last settings on the fabric.
inline constexpr const char* kDisable = "1";
inline constexpr const char* kEnable = "2";
inline constexpr const char* kPolicyFile = "congestion_control_policy_file";
inline constexpr const char* kAlgorithms = "ppcc_algo_dir";
inline constexpr std::array<std::string_view, 3> kCcOptions{kSwitch, kPolicyFile, kAlgorithms};
}  // namespace nvidia

/// One of the two OpenSMs, with all that other code needs to know of how they differ. There is one
/// object for each, so dialects are compared by their addresses.
struct Dialect {
  std::string_view name;          ///< It stands before the word "OpenSM" in messages.
  std::string_view cc_switch;     ///< The option that turns CC on.
  std::string_view cc_on;         ///< The value of that option that turns CC on.
  std::string_view cc_untouched;  ///< The value under which OpenSM leaves all CC settings alone.
  /// Whether we know all of its options and routing engines, and so can refuse any other.
  bool has_known_options = false;
  /// Whether it is known to send changed CC settings when it is told to reload its config.
  bool reloads_cc = false;
  /// Whether it sends CC settings only along its own routes. It then sends none on a subnet without
  /// switches, and cannot follow a port that redirects them.
  bool needs_routes_for_cc = false;
  bool routes_adaptively_by_default = false;
};

/// It has an option for each field of the standard CC.
inline constexpr Dialect kUpstreamOpenSm{.name = "upstream",
                                         .cc_switch = "congestion_control",
                                         .cc_on = "TRUE",
                                         .cc_untouched = "FALSE",
                                         .has_known_options = true,
                                         .reloads_cc = true,
                                         .needs_routes_for_cc = true};

/// It has one option that turns CC on or off, and reads the settings from a policy file.
inline constexpr Dialect kNvidiaOpenSm{.name = "NVIDIA's",
                                       .cc_switch = nvidia::kSwitch,
                                       .cc_on = nvidia::kEnable,
                                       .cc_untouched = nvidia::kIgnore,
                                       .routes_adaptively_by_default = true};

}  // namespace ibccsweep
