#pragma once

#include <istream>

#include "results/index/results.hpp"

namespace ibccsweep {

struct ParsedLog {
  Results results;
  std::size_t whole_bytes = 0;  ///< Any bytes after these belong to a record that was cut off.
};

/// Reads index.jsonl, and ignores a last line that is not whole. Throws InputError, naming `file`,
/// if the log has a newer format or a damaged line.
ParsedLog parse_log(std::istream& log, const Path& file);

}  // namespace ibccsweep
