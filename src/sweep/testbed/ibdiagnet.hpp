#pragma once

#include "campaign/campaign.hpp"
#include "fabric/mad/keys.hpp"
#include "fabric/mad/subnet.hpp"

// Running NVIDIA's ibdiagnet, by its manual, without giving away the fabric's keys.
namespace ibccsweep {

/// The command that dumps the CC settings behind `port` into `scratch`, which must be private. No
/// key is among its arguments: it reads OpenSM's key files, or else some that are written here.
Strings ibdiagnet_command(const LocalPort& port, const ManagementKeys& keys, const Subnet& subnet,
                          const Path& scratch);

/// Has ibdiagnet, or the site's command in its place, read the adapters' counters of marks. It
/// clears none. Throws Error.
MarkCounters read_mark_counters(const Campaign& campaign, const PortProtocol& protocol,
                                const MadPort& port, const Subnet& subnet);

/// The sections of a db_csv file that hold CC settings. Others have a column for keys.
std::string cc_sections_of(std::string_view dump);

/// `text` without any hexadecimal number that is the key of a port.
std::string without_port_keys(std::string_view text, const ManagementKeys& keys);

}  // namespace ibccsweep
