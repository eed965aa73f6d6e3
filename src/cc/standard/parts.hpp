#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cc/emulated_settings.hpp"
#include "cc/mechanism.hpp"
#include "cc/port_protocol.hpp"
#include "cc/standard/fields.hpp"
#include "cc/standard/settings.hpp"
#include "cc/sweep_plan.hpp"
#include "cc/tuning_space.hpp"

// The functions that mechanism.cpp and protocol.cpp put together.

namespace ibccsweep::standard {

/// Gives each parameter that the campaign leaves out the base file's value, if that has CC on, or
/// else its default. Throws InputError for a value there that OpenSM would mangle, and else returns
/// true.
bool fill_unset(SweepPlan& plan);

/// Settings that make others do nothing, and SLs that carry traffic without CC.
Strings find_idle_settings(const SweepPlan& plan, std::span<const CampaignRules::UsedLevel> used);

/// Describes complete settings by what they do to a sender.
SearchGuide::Traits traits_of(const Settings& settings);

/// Times are in proportion to a packet's, and rates to the link's.
TuningSpace space_for(const TuningScale& scale);

// A switch's state is its SwitchCongestionSetting. An adapter's is its CACongestionSetting, and
// then the blocks of its table.

const PortProtocol& protocol();

/// What ports hold once a subnet manager has sent them complete `settings`.
ExpectedState state_of(const Settings& settings);
/// The reverse, for one port. An empty state is CC off.
Settings settings_in(bool is_switch, const PortState& state);

/// What the parameters read on devices that hold these settings. A parameter on which they differ
/// is left out. Each SL's values are listed too, and the plain names give those of the first SL
/// that has any. The control maps are not held by a device: `switch_control_map` reads 0, and
/// `service_levels` lists the SLs with a setting. A table reads `none`, a preset's name or
/// `current`.
Values agreed_values(const std::vector<Settings>& switches, const std::vector<Settings>& adapters);

// The control maps are never compared: what a device returns in them is not specified.
std::vector<Difference> switch_differences(const Settings& wanted, const Settings& found);
/// Of the table, only the length or the first entry that differs is listed.
std::vector<Difference> adapter_differences(const Settings& wanted, const Settings& found);

/// Answers the standard attributes, and obeys the console's `capacity`, `short-masks` and
/// `no-starvation`.
std::unique_ptr<EmulatedSettings> emulated_port(const Node& node);

}  // namespace ibccsweep::standard
