#pragma once

#include <optional>
#include <string>

#include "formats/options.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// `binary` from a site file, or else the `opensm` that is installed or unpacked for us.
/// Throws InputError.
Path find_opensm(const std::optional<std::string>& binary);

/// Such as `OpenSM 3.3.23`; empty if it does not say.
std::string opensm_version(const Path& binary);

/// Null if there is no such program, or it is no OpenSM.
const Dialect* dialect_of_binary(const std::optional<std::string>& binary);

}  // namespace ibccsweep
