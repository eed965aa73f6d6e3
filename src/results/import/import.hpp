#pragma once

#include "results/import/sheet.hpp"
#include "results/index/results.hpp"

namespace ibccsweep {

struct ImportRequest {
  Path index;
  std::optional<Path> results;  ///< a sheet with a row for each trial, keyed by `conf_file`
  std::optional<DecimalMark> decimal_mark;
  /// By default, a column called `score`, or else the first metric.
  std::optional<std::string> objective;
  Direction direction = Direction::maximize;  ///< for a given objective
};

/// A study that was made with LLNL's script, as the records of a run. Throws InputError.
Results import_study(const ImportRequest& request);

}  // namespace ibccsweep
