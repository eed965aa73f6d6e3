#pragma once

#include "support/source_file.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Whether the file has a link as `iblinkinfo` draws it: `==( ... )==>`.
bool is_link_info(const SourceFile& source);

/// Reads what `iblinkinfo` prints, also with `-l` or `-p`, and ibdiagnet's file of the same layout.
/// They give no vendors, devices, LMCs or node GUIDs, so an adapter takes its first port's GUID.
/// With `-l`, a router passes for an adapter. Throws InputError, with the line, unless both ends of
/// each cable are listed; only `--switches-only -l` may leave out the adapters.
Topology read_link_info(const Source& source);

}  // namespace ibccsweep
