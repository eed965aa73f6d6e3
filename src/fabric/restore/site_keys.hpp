#pragma once

#include "fabric/mad/keys.hpp"
#include "formats/config_file.hpp"

namespace ibccsweep {

/// The keys in the config itself.
ManagementKeys keys_of(const ConfigFile& config);

/// Whether a run sends CC MADs itself, and so needs their keys.
enum class CcKeys : std::uint8_t { needed, not_needed };

/// The option by which the config gives each port a key of its own that we would need, if it does.
std::optional<std::string> per_port_key_option(const ConfigFile& config, CcKeys cc);

/// The keys of a fabric whose own OpenSM runs on `config`, with those of each port from that
/// OpenSM's files. Throws InputError if those are needed and cannot be read.
ManagementKeys site_keys(const ConfigFile& config, CcKeys cc);

}  // namespace ibccsweep
