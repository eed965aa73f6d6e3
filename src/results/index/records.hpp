#pragma once

#include <string>

#include "results/index/results.hpp"

// Writes the lines of index.jsonl, which docs/results.md describes.
namespace ibccsweep {

/// The version of the log's format, and of the schema of index.db.
inline constexpr int kIndexVersion = 1;

/// Each ends in a newline.
std::string header_record();
std::string to_record(const Run& run);
std::string to_record(const Trial& trial);

}  // namespace ibccsweep
