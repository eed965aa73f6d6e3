#pragma once

#include "formats/config_file.hpp"

// The mechanisms of NVIDIA's OpenSM share one option, which has it ignore, disable or enable CC.

namespace ibccsweep::nvidia {

/// The value that NVIDIA's OpenSM reads for that option.
inline std::string switch_in(const ConfigFile& config) {
  return std::to_string(config.number(kSwitch));
}

/// The value that brings a fabric back to `config` from any trial. It is never `kIgnore`.
inline Options site_options(const ConfigFile& config) {
  return {{kSwitch, switch_in(config) == kEnable ? kEnable : kDisable}};
}

/// A config that has OpenSM ignore CC would leave the last trial's policy on the fabric. So before
/// a config with these bytes goes back, OpenSM must apply the options that this returns.
inline Options undo_options(std::string_view bytes) {
  const std::string value = switch_in(try_parse_config(bytes).value_or(ConfigFile()));
  return value != kDisable && value != kEnable ? Options{{kSwitch, kDisable}} : Options();
}

}  // namespace ibccsweep::nvidia
