#pragma once

#include <string>

#include "workload/parsers/output.hpp"

namespace ibccsweep {}  // namespace ibccsweep
