#pragma once

#include "campaign/site.hpp"

namespace ibccsweep {

/// The keys of `fabric` that are for the packet model: `simulate`, `model` and `routes`. Its kind
/// and topology must have been read.
void read_model(const Yaml& yaml, Site::Fabric& fabric);

/// `model`, changed by the keys `simulate` and `model` of a fabric or a workload.
Assumptions read_assumptions(const Yaml& yaml, Assumptions model);

}  // namespace ibccsweep
