#pragma once

#include <functional>

#include "cc/parameter.hpp"
#include "opensm/config_file.hpp"

// CC settings as options of opensm.conf, in both directions.
namespace ibccsweep {

/// Turns CC on, and sets every field and the SLs in `settings.level_map`.
Options cc_options(const Settings& settings);

/// Whether it is among those that `cc_options` writes.
bool is_cc_option(std::string_view key);

bool has_cc_on(const ConfigFile& config);

/// `start` with the config's CC options applied, except for the parameters that `skip` names.
/// Throws InputError, with the line, for a value that OpenSM would mangle.
Settings read_cc_options(const ConfigFile& config, Settings start,
                         const std::function<bool(const Parameter&)>& skip = nullptr);

/// Those SLs of `map` on which the config has adapters react. An SL whose lines are all zero, or
/// that has none while others do, is in the map only to be turned off.
unsigned levels_with_cc_on(const ConfigFile& config, unsigned map);

/// What NVIDIA's OpenSM reads for its switch.
std::string nvidia_switch(const ConfigFile& config);
/// Whether NVIDIA's OpenSM leaves CC alone under a config of exactly these bytes, with no repairs.
bool ignores_nvidia_cc(std::string_view bytes);

/// The switch that brings a fabric back to that config from any trial: it is never `kIgnore`.
Option lasting_nvidia_switch(const ConfigFile& config);

}  // namespace ibccsweep
