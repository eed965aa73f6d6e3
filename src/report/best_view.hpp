#pragma once

#include "index/verdict.hpp"
#include "report/table.hpp"

namespace ibccsweep {

/// What `best` says of a results directory.
struct BestView {
  /// Throws as Conclusion does.
  BestView(const Results& all, std::size_t most_rows);

  const Results& results;
  Standings standings;
  Conclusion conclusion;
  std::string verdict;  ///< in a sentence
  Table ranking;        ///< the winner, and then the next best
  std::vector<std::pair<std::string, double>> axes;
  Strings warnings;
};

std::string to_text(const BestView& view);
std::string to_json(const BestView& view);

/// `aims` is such as `victim_gbps,p99_latency_us asc`. Times are better low, and the rest high.
/// Throws InputError.
Table pareto_table(const Results& results, std::string_view aims);

}  // namespace ibccsweep
