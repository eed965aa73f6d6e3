#include "sweep/testbed/hardware_testbed.hpp"

#include "fabric/restore/restore_plan.hpp"
#include "support/log.hpp"
#include "sweep/checks/flow_checks.hpp"
#include "sweep/checks/site_checks.hpp"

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

HardwareTestbed::HardwareTestbed(const Campaign& campaign, Attachment attachment, StateFiles files)
    : SubnetTestbed(campaign, std::move(attachment), std::move(files)),
      meter_(campaign, port(), roles()) {
  require(check_switches(campaign, roles().subnet().topology));
}

HardwareTestbed::~HardwareTestbed() {
  if (journal().results.empty()) return;  // nothing has been changed
  try {
    // If someone has removed the journal, the restore that follows would find nothing to do.
    if (!exists(files().journal())) journal().save(files().journal());
  } catch (const std::exception& error) {
    log::error(
        "the journal has gone, and cannot be written again: {}; the restore needs that file, so "
        "check the fabric with `ibccsweep inspect`",
        error.what());
  }
}

std::string HardwareTestbed::announcement() const {
  return fmt::format(
      "This run changes congestion control on the whole subnet behind {}, whatever `hosts` "
      "says,\n{}:\n{}{}",
      port().local().name(), method(campaign()), scope(campaign(), roles()), promise(campaign()));
}

void HardwareTestbed::prepare(const Launcher& launcher, JobRegistry& jobs) {
  SubnetTestbed::prepare(launcher, jobs);
  const FlowChecks flows(campaign(), port(), roles());
  require(flows.check_paths());
  require(flows.send_short_flows(launcher, jobs));
}

FabricKind HardwareTestbed::kind() const {
  return inside_emulator() ? FabricKind::emulated : FabricKind::hardware;
}

Facts HardwareTestbed::facts() const {
  Facts facts = SubnetTestbed::facts();
  facts["topology"] = roles().subnet().topology.summary();
  facts["topology_hash"] = roles().subnet().topology.hash();
  return facts;
}

Values HardwareTestbed::current_values() const {
  const PortProtocol* protocol = campaign().protocol();
  if (protocol == nullptr) return {};

  std::vector<PortState> switches;
  std::vector<PortState> adapters;
  for (const auto& [guid, entry] : journal().snapshot.ports) {
    if (entry.answer == Answer::given) {
      (entry.is_switch ? switches : adapters).push_back(entry.state);
    }
  }
  return protocol->agreed_values(switches, adapters);
}

void HardwareTestbed::apply(const Setup& wanted, Trial& trial) {
  SubnetTestbed::apply(wanted, trial);
  const PortProtocol* protocol = campaign().protocol();
  if (trial.slot.baseline != Baseline::current || protocol == nullptr) return;
  std::map<bool, const FabricSnapshot::Entry*> firsts;
  for (const EndPort& end : roles().cc_ports()) {
    const FabricSnapshot::Entry& entry = journal().snapshot.ports.at(end.guid);
    if (entry.answer != Answer::given) continue;
    const FabricSnapshot::Entry& first = *firsts.emplace(end.is_switch(), &entry).first->second;
    const auto differences = protocol->differences(end.device(), first.state, entry.state);
    if (differences.empty()) continue;
    return note_warning(trial,
                        fmt::format("the ports disagree in their current settings: {} is {} on {}, "
                                    "and {} on {}; `ibccsweep inspect` lists them all",
                                    differences[0].field, differences[0].wanted, first.name,
                                    differences[0].found, entry.name));
  }
}

CcConfig HardwareTestbed::current_cc() const {
  const Mechanism& cc = *campaign().mechanism;
  // With no expected state, each port is to hold its own from the snapshot.
  if (!cc.is_set_by_manager_only()) return {cc.site_options(campaign().sweep.base)};
  return campaign().protocol() != nullptr ? config_to_restore(cc, journal().snapshot) : base_cc();
}

Seconds HardwareTestbed::time_to_restore() const {
  const Seconds by_size(0.005 * static_cast<double>(roles().subnet().ports.size()));
  // The restore needs one restart, and a second is allowed for as a margin. If ports cannot be
  // written directly, OpenSM may need a third to undo the last trial.
  const int restarts =
      campaign().protocol() != nullptr && campaign().protocol()->allows_sets() ? 2 : 3;
  const auto& manager = driver();
  return Seconds(1) + by_size +
         (manager ? restarts * std::max(manager->slowest_restart(), by_size) : Seconds(0));
}

void HardwareTestbed::check_paths(const Setup& setup, const Trial& trial) const {
  FlowChecks(campaign(), port(), roles())
      .require_path_levels(setup.other_options, [&](const std::string& name) {
        return trial.find(name, campaign().sweep.fixed);
      });
}

void HardwareTestbed::watch() {
  or_untrusted("", [&] { meter_.start(); });
}

PortBytes HardwareTestbed::bytes_sent() const {
  return kind() == FabricKind::hardware ? port_bytes(roles(), meter_.changes()) : nullptr;
}

}  // namespace ibccsweep
