#pragma once

#include <string>

#include "campaign/yaml/yaml.hpp"
#include "cc/parameter.hpp"

namespace ibccsweep {

/// Reads a value of `cct`, adds its table to `tables`, and returns its name.
std::string read_table(const Yaml& yaml, TableSet& tables);

}  // namespace ibccsweep
