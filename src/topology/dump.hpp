#pragma once

#include <string>

#include "support/source_file.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Reads what `ibnetdiscover` prints, in its default layout or with `-p`, or what `iblinkinfo`
/// prints. Throws InputError, with the line, for a dump that is cut off or contradicts itself.
Topology read_dump(const Source& source);

/// Writes ibnetdiscover's default layout, which ibsim also reads.
std::string write_dump(const Topology& topology);

/// `S-0002c903007b78b0`: how the default layout, and so ibsim, names a node.
std::string dump_id(const Node& node);

}  // namespace ibccsweep
