#pragma once

#include <nlohmann/json.hpp>

#include "report/table.hpp"

namespace ibccsweep {

// Only the exports and the pages include this header, because the library is slow to compile.

using Json = nlohmann::ordered_json;

Json from(const Cell& cell);

/// Bytes that are not UTF-8 are replaced. An `indent` of -1 gives one line.
std::string dump(const Json& json, int indent = 2);

}  // namespace ibccsweep
