#pragma once

#include <istream>

#include "results/index/outline.hpp"

namespace ibccsweep {

struct ParsedLog {
  Results results;
  std::size_t whole_bytes = 0;  ///< what follows is a record that was cut off
};

/// Reads index.jsonl a line at a time; with `choose`, as `read_in_outline` does. Lines that a run
/// adds meanwhile are left out. Throws InputError, naming `file`, for a newer format or for damage
/// before the last line.
ParsedLog parse_log(std::istream& log, const Path& file, const TrialChooser& choose = nullptr);

}  // namespace ibccsweep
