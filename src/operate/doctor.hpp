#pragma once

#include "sweep/checks/site_checks.hpp"

namespace ibccsweep {

/// Checks all that a run needs of its site. Changes no setting, and starts no subnet manager. On
/// hardware it sends the campaign's flows for a second or, if there are no workloads, one flow from
/// each of the site's hosts.
Findings examine(const Campaign& campaign);

// What the ports of a fabric say that they support. Only Gets are sent.

/// For each mechanism, how many switches and adapter ports give each kind of answer.
Findings describe_support(const MadPort& port, const Subnet& subnet);

/// For a bug report: each different answer to the first Gets of every mechanism, with the number
/// and the model of the devices that gave it. It has no key, GUID, LID or name. Throws InputError.
std::string probe_fabric(const Campaign& campaign);

}  // namespace ibccsweep
