#pragma once

#include "operate/tune/remedy_configs.hpp"

namespace ibccsweep::tuning {

/// Every option and policy value that `remedy` would change. `config` is where its file is written.
std::vector<Recommendation::ChangedValue> changed_values(const RemedyConfigs& configs,
                                                         const Remedy& remedy, const Path& config);

}  // namespace ibccsweep::tuning
