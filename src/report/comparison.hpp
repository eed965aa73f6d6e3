#pragma once

#include "index/results.hpp"
#include "report/table.hpp"

namespace ibccsweep {

/// The points that two runs share, matched by their values.
struct Comparison {
  /// `name` is a metric, or `score`. Throws InputError if no point has it in both.
  Comparison(const Results& first, const Results& second, const std::string& name);

  std::string metric;
  Strings sources;  ///< for each run: `measured` or `simulated`
  Table table;
  std::size_t significant = 0;
  std::optional<double> rank_correlation;
  Strings warnings;
};

std::string to_text(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

}  // namespace ibccsweep
