#pragma once

#include "report/wording.hpp"

namespace ibccsweep {

/// Returns all that `to_text` says below the verdict.
std::string details_of(const Best& view);
std::string to_text(const Best& view);

}  // namespace ibccsweep
