#pragma once

#include <string>
#include <string_view>

#include "fabric/emulator/device.hpp"

namespace ibccsweep {

/// Carries out one line of the emulator's console (docs/emulator.md lists them), and returns what
/// ibsim's own console must be told. Throws InputError for a line that it does not understand.
std::string run_console_line(std::string_view line, const Topology& topology,
                             EmulatedDevices& devices);

}  // namespace ibccsweep
