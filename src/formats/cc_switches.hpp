#pragma once

#include "formats/config_file.hpp"
#include "formats/options.hpp"

// The options of opensm.conf that turn CC on and off, in both dialects.
namespace ibccsweep {

/// Whether upstream's `congestion_control` is on.
bool has_cc_on(const ConfigFile& config);
/// Whether an OpenSM of `dialect` turns CC on under this config.
bool has_cc_on(const ConfigFile& config, Dialect dialect);

/// The change that makes OpenSM route the subnet and leave all CC settings as they are.
inline Option hands_off(Dialect dialect) {
  return dialect == Dialect::nvidia ? Option{nvidia::kSwitch, nvidia::kIgnore}
                                    : Option{"congestion_control", "FALSE"};
}

/// What NVIDIA's OpenSM reads for its switch.
std::string nvidia_switch(const ConfigFile& config);
/// Whether NVIDIA's OpenSM leaves CC alone under a config with these bytes.
bool ignores_nvidia_cc(std::string_view bytes);

/// The switch that brings a fabric back to that config from any trial: it is never `kIgnore`.
Option lasting_nvidia_switch(const ConfigFile& config);

}  // namespace ibccsweep
