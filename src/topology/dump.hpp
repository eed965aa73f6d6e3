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

/// Whether the file has a link as `iblinkinfo` draws it: `==( ... )==>`.
bool is_link_info(const SourceFile& source);

/// Reads what `iblinkinfo` prints, also with `-l` or `-p`, and ibdiagnet's file of the same layout.
/// They give no vendors, devices, LMCs or node GUIDs, so an adapter takes its first port's GUID.
/// With `-l`, a router passes for an adapter. Throws InputError, with the line, unless both ends of
/// each cable are listed; only `--switches-only -l` may leave out the adapters.
Topology read_link_info(const Source& source);

}  // namespace ibccsweep
