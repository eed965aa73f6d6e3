#pragma once

#include <functional>

#include "cc/standard/fields.hpp"
#include "formats/config_file.hpp"

// CC settings as options of opensm.conf, in both directions.
namespace ibccsweep::standard {

/// Turns CC on, and sets every field and the SLs in `settings.level_map`.
Options cc_options(const Settings& settings);

/// `start` with the config's CC options applied, except for the parameters that `skip` names.
/// Each counts as OpenSM reads it.
Settings read_cc_options(const ConfigFile& config, Settings start,
                         const std::function<bool(const Parameter&)>& skip = nullptr);

/// Those SLs of `map` on which the config has adapters react. An SL whose lines are all zero, or
/// that has none while others do, is in the map only to be turned off.
unsigned levels_with_cc_on(const ConfigFile& config, unsigned map);

/// The options that the config sets to more than zero, but that its control maps keep from the
/// ports.
Strings options_not_sent(const ConfigFile& config);

/// What a subnet manager that runs on `config` leaves on a port that has just started.
Settings settings_of(const ConfigFile& config);

}  // namespace ibccsweep::standard
