#pragma once

#include <string>

#include "support/files.hpp"
#include "topology/topology.hpp"

// These find ibsim's files. Both throw an InputError that names the package to install.

namespace ibccsweep {

Path find_ibsim();
/// The library that, once preloaded, leads a program's MADs to ibsim.
std::string find_umad2sim();

/// The same nodes, cables and LIDs in a form that ibsim takes.
///
/// ibsim gives port n of an adapter the GUID of its node plus n. So that ports keep their GUIDs,
/// the node's GUID is changed where possible. Rates above HDR become HDR.
Topology for_simulator(Topology topology);

/// The first adapter that a program can attach to. Throws InputError if there is none.
const Node& first_adapter(const Topology& topology);

}  // namespace ibccsweep
