#pragma once

#include <string>

namespace ibccsweep {

/// The other end of a MadPort, and the only code that calls libibumad.
[[noreturn]] void serve_mads(const std::string& device, unsigned port);

}  // namespace ibccsweep
