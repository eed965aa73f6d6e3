#pragma once

#include <string>
#include <string_view>

#include "results/index/results.hpp"

// The lines of index.jsonl, which docs/results.md describes.
namespace ibccsweep {

/// The version of the log's format, and of the schema of index.db.
inline constexpr int kIndexVersion = 1;

/// Each ends in a newline.
std::string header_record();
std::string to_record(const Run& run);
std::string to_record(const Trial& trial);

struct ParsedLog {
  Results results;
  std::size_t whole_bytes = 0;  ///< what follows is a record that was cut off
};

/// Throws InputError, naming `file`, for a newer format or for damage before the last line.
ParsedLog parse_log(std::string_view text, const Path& file);

}  // namespace ibccsweep
