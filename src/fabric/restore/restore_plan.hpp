#pragma once

#include <set>

#include "fabric/restore/journal.hpp"

// The decisions of a restore, which need no fabric.

namespace ibccsweep {

/// Options, if any, that the site's OpenSM must apply once before it gets its own config back.
Options options_to_undo(const Journal& journal);

/// For a mechanism that only OpenSM may set: the config under which all ports hold what the
/// snapshot has. Throws InputError if they hold what no config can express.
CcConfig config_to_restore(const Mechanism& mechanism, const FabricSnapshot& snapshot);

/// Those of `present` for which the snapshot has no state of their own: they joined, or did not
/// answer.
std::vector<EndPort> ports_without_state(const FabricSnapshot& snapshot,
                                         std::vector<EndPort> present);

/// Enters such ports, as they answer in `found`, into the snapshot. OpenSM will have given them a
/// trial's settings, so they are to get `original`: what the site's config would have given them.
void adopt_newcomers(FabricSnapshot& snapshot, const FabricSnapshot& found,
                     const ExpectedState& original);

/// The ports that have a state to put back, and are not among those `restored`.
std::set<Guid> ports_owed(const FabricSnapshot& snapshot, const std::set<Guid>& restored);

/// The journal for a later restore of the ports that are still owed. What is back must not be
/// written again next week, over whatever the admin has done since.
Journal remainder_of(Journal journal, const std::set<Guid>& restored);

}  // namespace ibccsweep
