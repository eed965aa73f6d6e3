#include "run/announcement.hpp"

#include "opensm/cc_options.hpp"

namespace ibccsweep {
namespace {

std::string method(const Campaign& campaign) {
  const Site::SubnetManager& manager = campaign.required_site().subnet_manager;
  if (manager.control == Control::managed) {
    return "with an OpenSM that it starts, and stops at the end";
  }
  if (manager.apply == ApplyMethod::direct) return "by MADs; the subnet manager is left alone";
  Strings swapped{campaign.base_path.value_or("")};
  for (const SideFile& file : campaign.templates) {
    if (!file.has_option()) swapped.push_back(file.target);
  }
  return fmt::format("by swapping {}, and reloading or restarting the site's OpenSM",
                     join(swapped, " and "));
}

std::string scope(const Campaign& campaign, const Roster& roster) {
  if (campaign.by_policy) {
    return fmt::format("  {}, as the policy says\n", roster.subnet().topology.summary());
  }
  constexpr std::size_t kShown = 8;
  Strings switches;
  Strings adapters;
  for (const EndPort& port : roster.cc_ports()) {
    (port.is_switch() ? switches : adapters).push_back(port.description);
  }
  Strings levels;
  for (const Value& value : campaign.values_of("service_levels")) levels.push_back(value.text);
  for (const std::string& name : campaign.parameter_names()) {
    const auto level = find_parameter(name).value_or(ParameterRef()).level;
    if (level && !contains(levels, std::to_string(*level))) {
      levels.push_back(std::to_string(*level));
    }
  }

  return fmt::format("  {}: {}\n  {}: {}\n  all 16 SLs: CC on for SL {}, and off for the others\n",
                     counted(switches.size(), "switch", "switches"), join_some(switches, kShown),
                     counted(adapters.size(), "adapter port"), join_some(adapters, kShown),
                     join_some(levels, kShown, " or "));
}

std::string_view promise(const Campaign& campaign) {
  if (campaign.by_policy && nvidia_switch(campaign.base) == nvidia::kIgnore) {
    return "When it ends, it turns CC off and puts the files back. The config leaves CC alone, so "
           "any "
           "CC settings that were made by hand are lost.";
  }
  return "It puts everything back when it ends.";
}

}  // namespace

std::string announce_changes(const Campaign& campaign, const Roster& roster,
                             const LocalPort& local) {
  return fmt::format(
      "This run changes congestion control on the whole subnet behind {}, whatever `hosts` "
      "says,\n{}:\n{}{}",
      local.name(), method(campaign), scope(campaign, roster), promise(campaign));
}

}  // namespace ibccsweep
