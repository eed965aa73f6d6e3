#include "sweep/testbed/announcement.hpp"

namespace ibccsweep {
namespace {

std::string method(const Campaign& campaign) {
  const Site::SubnetManager& manager = campaign.required_site().subnet_manager;
  if (manager.control == Control::managed) {
    return "with an OpenSM that it starts, and stops at the end";
  }
  if (manager.apply == ApplyMethod::direct) return "by MADs; the subnet manager is left alone";
  Strings swapped{campaign.sweep.base_path.value_or("")};
  for (const SideFile& file : campaign.sweep.templates) {
    if (!file.has_option()) swapped.push_back(file.target);
  }
  return fmt::format("by swapping {}, and reloading or restarting the site's OpenSM",
                     join(swapped, " and "));
}

std::string scope(const Campaign& campaign, const PortRoles& roles) {
  if (campaign.protocol() == nullptr) {
    return fmt::format("  {}, as the policy says\n", roles.subnet().topology.summary());
  }
  constexpr std::size_t kShown = 8;
  Strings switches;
  Strings adapters;
  for (const EndPort& port : roles.cc_ports()) {
    (port.is_switch() ? switches : adapters).push_back(port.description);
  }
  const std::string reach = campaign.mechanism->rules.describe_reach(campaign.sweep);
  return fmt::format("  {}: {}\n  {}: {}\n{}", counted(switches.size(), "switch", "switches"),
                     join_some(switches, kShown), counted(adapters.size(), "adapter port"),
                     join_some(adapters, kShown), reach.empty() ? "" : "  " + reach + '\n');
}

std::string_view promise(const Campaign& campaign) {
  if (campaign.protocol() == nullptr &&
      !campaign.mechanism->restore.undo_options(campaign.sweep.base.bytes()).empty()) {
    return "When it ends, it turns CC off and puts the files back. The config leaves CC alone, so "
           "any CC settings that were made by hand are lost.";
  }
  return "It puts everything back when it ends.";
}

}  // namespace

std::string announce_changes(const Campaign& campaign, const PortRoles& roles,
                             const LocalPort& local) {
  return fmt::format(
      "This run changes congestion control on the whole subnet behind {}, whatever `hosts` "
      "says,\n{}:\n{}{}",
      local.name(), method(campaign), scope(campaign, roles), promise(campaign));
}

}  // namespace ibccsweep
