#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fabric/mad/managers.hpp"
#include "fabric/mad/snapshot.hpp"
#include "fabric/opensm/site_commands.hpp"
#include "formats/routing.hpp"
#include "sweep/checks/port_roles.hpp"

// Whether a site is fit for a run. `doctor` prints these findings, and `run` stops at a failure.
namespace ibccsweep {

enum class Verdict : std::uint8_t { ok, warning, failure };

inline constexpr Choices<Verdict, 3> kVerdicts{{"ok", "warning", "failed"}};

struct Finding {
  std::string check;
  Verdict verdict = Verdict::ok;
  std::string text;  ///< for a failure, with what to do about it
};

using Findings = std::vector<Finding>;

Findings check_rehearsal(const Site& site);
Findings check_managers(const Site& site, const LocalPort& local,
                        const std::vector<Manager>& managers);
/// Whether the site's commands reach this subnet's OpenSM, and no other.
Findings check_commands(const Site& site, const LocalPort& local);
/// Whether OpenSM would send CC settings on this topology.
Findings check_apply(const Campaign& campaign, const Topology& topology);
/// Whether the switches are of a kind that does the campaign's CC, and how they route.
Findings check_switches(const Campaign& campaign, const Topology& topology);
Findings check_hosts(const Campaign& campaign, const PortRoles& roles);
/// What the ports hold, as far as a restore can put it back. The campaign must have a protocol.
FabricSnapshot take_snapshot(const Campaign& campaign, const MadPort& port, const PortRoles& roles);
Findings check_cc_support(const Campaign& campaign, const PortRoles& roles,
                          const FabricSnapshot& snapshot);

/// How the site's OpenSM routes this topology.
RoutingFinding routing_of(const Campaign& campaign, const Topology& topology);

/// Counts the OpenSM processes on this host.
std::size_t count_opensm_processes();

/// The keys for the campaign's fabric. Throws InputError for per-port keys that we cannot have.
ManagementKeys keys_for(const Campaign& campaign);

/// Logs the warnings, and throws InputError with all the failures.
void require(const Findings& findings);

/// The site's commands, for the OpenSM on `port`.
SiteCommands commands_of(const Site::SubnetManager& manager, const LocalPort& port);

}  // namespace ibccsweep
