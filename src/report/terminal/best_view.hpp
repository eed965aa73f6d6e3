#pragma once

#include "results/analysis/best.hpp"

namespace ibccsweep {

/// The conclusion in a sentence.
std::string verdict_of(const Best& view);

/// All that `to_text` says below the verdict.
std::string details_of(const Best& view);
std::string to_text(const Best& view);

}  // namespace ibccsweep
