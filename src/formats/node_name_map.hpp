#pragma once

#include <map>
#include <string>

#include "support/source_file.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

/// Reads the file that OpenSM's `node_name_map_name` names: lines of `0xGUID "name"`. As in OpenSM,
/// the first line for a GUID counts. Throws InputError, with the line, for any other line that is
/// not blank or a comment.
std::map<Guid, std::string> read_node_name_map(const Source& source);

}  // namespace ibccsweep
