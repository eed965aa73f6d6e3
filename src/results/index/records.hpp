#pragma once

#include <istream>
#include <string>
#include <variant>

#include "results/index/results.hpp"

// Writes and reads the lines of index.jsonl, which docs/results.md describes.

namespace ibccsweep {

/// The version of the log's format, and of the schema of index.db.
inline constexpr int kIndexVersion = 1;

/// The first line of a log.
struct LogHeader {
  std::uint64_t version = kIndexVersion;
};

/// Each record is one line, with its newline.
std::string header_record();
std::string to_record(const Run& run);
std::string to_record(const Trial& trial);

using Record = std::variant<LogHeader, Run, Trial>;

/// Throws a std::exception if the line is not a whole and well-formed record.
Record parse_record(const std::string& line);

struct ParsedLog {
  Results results;
  std::size_t whole_bytes = 0;  ///< Any bytes after these belong to a record that was cut off.
};

/// Reads index.jsonl, and ignores a last line that is not whole. Throws InputError, naming `file`,
/// if the log has a newer format or a damaged line.
ParsedLog parse_log(std::istream& log, const Path& file);

}  // namespace ibccsweep
