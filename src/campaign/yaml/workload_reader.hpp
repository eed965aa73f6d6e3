#pragma once

#include "campaign/workload.hpp"
#include "campaign/yaml/site_reader.hpp"

namespace ibccsweep {

/// `placeholders` are the names that its commands may use. `site` may be null.
Workload read_workload(const Yaml& yaml, const Strings& placeholders, const Site* site);

Arguments read_arguments(const Yaml& yaml, const Strings& placeholders);
/// The key of an entry of `env`.
std::string variable_name(const Yaml& entry);

}  // namespace ibccsweep
