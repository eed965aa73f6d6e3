#pragma once

#include "cc/port_protocol.hpp"
#include "cc/standard/settings.hpp"

namespace ibccsweep::standard {

// A switch's state is its SwitchCongestionSetting. An adapter's is its CACongestionSetting, and
// then the blocks of its table.

const PortProtocol& protocol();

/// What ports hold once a subnet manager has sent them complete `settings`.
ExpectedState state_of(const Settings& settings);
/// The reverse, for one port. An empty state is CC off.
Settings settings_in(bool is_switch, const PortState& state);

}  // namespace ibccsweep::standard
