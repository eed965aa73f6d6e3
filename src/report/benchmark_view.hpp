#pragma once

#include <string>

#include "parsers/output.hpp"

namespace ibccsweep {

std::string to_json(const BenchmarkOutput& output);

}  // namespace ibccsweep
