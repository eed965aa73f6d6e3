#pragma once

#include "cli/subcommand.hpp"
#include "operate/tune/tuned_fabric.hpp"

namespace ibccsweep {

/// `flags`, and after them those by which `tune` and `init` describe a fabric and its traffic.
std::vector<Flag> with_fabric_flags(std::vector<Flag> flags);

tuning::FabricOptions fabric_options(const Invocation& invocation, std::string source);

}  // namespace ibccsweep
