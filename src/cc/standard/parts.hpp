#pragma once

#include "cc/mechanism.hpp"
#include "cc/standard/fields.hpp"

// The standard CC, and the functions that mechanism.cpp makes it from.

namespace ibccsweep::standard {

/// The CC of the specification's Annex A10, set by the `cc_*` options of upstream OpenSM.
const Mechanism& mechanism();

/// Settings that make others do nothing, and SLs that carry traffic without CC.
Strings find_idle_settings(const SweepPlan& plan, std::span<const CampaignRules::UsedLevel> used);

/// Describes a point by what its settings do to a sender.
SearchGuide::Traits traits_of(const Values& values, const Basis& basis);

/// Times are in proportion to a packet's, and rates to the link's.
TuningSpace space_for(const TuningScale& scale);

// A switch's state is its SwitchCongestionSetting. An adapter's is its CACongestionSetting, and
// then the blocks of its table.

const PortProtocol& protocol();

/// What ports hold once a subnet manager has sent them complete `settings`.
ExpectedState state_of(const Settings& settings);
/// The reverse, for one port. An empty state is CC off.
Settings settings_in(bool is_switch, const PortState& state);

/// Answers the standard attributes, and obeys the console's `capacity`, `short-masks` and
/// `no-starvation`.
std::unique_ptr<EmulatedSettings> emulated_port(const Node& node);

}  // namespace ibccsweep::standard
