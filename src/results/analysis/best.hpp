#pragma once

#include "results/analysis/verdict.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// What `best` says of a results directory.
struct Best {
  /// Throws what the constructor of Conclusion throws.
  Best(const Results& all, std::size_t most_rows);

  const Results& results;
  Standings standings;
  Conclusion conclusion;

  Table ranking;  ///< The winner comes first, and then the next best points.
  std::vector<std::pair<std::string, double>> axes;
  Strings warnings;
};

/// `aims` is a list such as `victim_gbps,p99_latency_us asc`. A metric without `asc` or `desc`
/// keeps its own direction. Throws InputError for a bad list.
Table pareto_table(const Results& results, std::string_view aims);

}  // namespace ibccsweep
