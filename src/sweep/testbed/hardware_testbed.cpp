#include "sweep/testbed/hardware_testbed.hpp"

#include "fabric/restore/restore_plan.hpp"
#include "support/log.hpp"
#include "sweep/checks/flow_checks.hpp"
#include "sweep/checks/site_checks.hpp"
#include "sweep/testbed/announcement.hpp"

namespace ibccsweep {

HardwareTestbed::HardwareTestbed(const Campaign& campaign, Attachment attachment, StateFiles files)
    : SubnetTestbed(campaign, std::move(attachment), std::move(files)), meter_(port(), roles()) {
  require(check_switches(campaign, roles().subnet().topology));
}

HardwareTestbed::~HardwareTestbed() {
  if (journal().results.empty()) return;  // nothing has been changed
  try {
    // Without it, the restore that follows would find nothing to do.
    if (!exists(files().journal())) journal().save(files().journal());
  } catch (const std::exception& error) {
    log::error("the journal has gone, and cannot be written again: {}", error.what());
  }
}

std::string HardwareTestbed::announcement() const {
  return announce_changes(campaign(), roles(), port().local());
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
    trial.notes.push_back(fmt::format(
        "the ports disagree in their current settings: {} is {} on {}, and {} on {}; `ibccsweep "
        "inspect` lists them all",
        differences[0].field, differences[0].wanted, first.name, differences[0].found, entry.name));
    return log::warning("{}", trial.notes.back());
  }
}

CcConfig HardwareTestbed::current_cc() const {
  const Mechanism& cc = *campaign().mechanism;
  // With no expected state, each port is to hold its own from the snapshot.
  if (!cc.is_set_by_manager_only()) return {cc.site_options(campaign().sweep.base)};
  return campaign().protocol() != nullptr ? config_to_restore(cc, journal().snapshot)
                                          : SubnetTestbed::current_cc();
}

Seconds HardwareTestbed::time_to_restore() const {
  const Seconds by_size(0.005 * static_cast<double>(roles().subnet().ports.size()));
  // One is to spare. Where no port can be written, OpenSM may need another to undo the last trial.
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
