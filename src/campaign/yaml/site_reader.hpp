#pragma once

#include "campaign/site.hpp"
#include "campaign/yaml/yaml.hpp"

namespace ibccsweep {

/// Leaves out the keys that may hold a campaign's placeholders, which the loader reads later:
/// `launcher.env` and `modules`, `traffic.program`, and `subnet_manager.files` and `verify`.
Site read_site(const Yaml& yaml);

/// Reads a topology that is given on the command line: a dump's name, or `{fat_tree: {radix,
/// levels, speed}}` as in a site file.
Topology load_topology(const std::string& argument);

/// Reads the file of `emulate --devices`. Throws InputError.
HiddenDevices read_hidden_devices(const Source& source);

/// `emulate` keeps that file under this name, beside the dump of its fabric.
inline constexpr const char* kHiddenDevicesFile = "devices.yaml";
std::optional<HiddenDevices> hidden_devices_of(const Path& emulated_topology);

/// A user or a host to log in to.
std::string read_login_name(const Yaml& yaml);

/// One hostlist, or a list of them. A host may appear once.
Strings read_hosts(const Yaml& yaml);

}  // namespace ibccsweep
