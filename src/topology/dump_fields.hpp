#pragma once

#include <string>
#include <string_view>

#include "topology/topology.hpp"

// The readers of dumps share these functions, which throw InputError for a value out of range.
namespace ibccsweep::dump {

/// The line without blanks around it, and with a space for each tab or no-break space.
std::string plain_line(std::string_view line);

unsigned port_number(std::string_view digits);
/// LID 65535, which a port shows before a subnet manager has run, is read as no LID.
Lid lid_from(std::string_view digits);
unsigned lmc_from(std::string_view digits);
Guid guid_from(std::string_view digits);
/// Reads a node's type from a word such as `Switch`, `SW`, `Ca`, `Rt` or `Router`.
NodeType type_from(std::string_view word);

/// Records a cable as one of its ends describes it. Where the ends disagree on the rate, the slower
/// rate is kept. Throws InputError if either port has another cable.
void add_cable(Topology& topology, PortRef near, PortRef far, std::optional<LinkRate> rate);

}  // namespace ibccsweep::dump
