#pragma once

#include "results/analysis/judge.hpp"
#include "results/analysis/metrics.hpp"
#include "results/index/results.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// The points that two runs share, matched by their values.
struct Comparison {
  /// `name` is a metric, or `score`. Throws InputError if no point has it in both. With
  /// `least`, a point of `second` regresses if it is worse than that share of its value in `first`.
  Comparison(const Results& first, const Results& second, const std::string& name,
             std::optional<double> least = std::nullopt);

  std::string metric;
  std::vector<NumberSource> sources;  ///< for each run
  std::vector<bool> verified;         ///< for each run
  Table table;
  std::size_t significant = 0;
  std::optional<double> rank_correlation;
  Strings warnings;
  Strings regressions;

 private:
  /// Adds the last columns to the table. Each row has one of `figures`, and one of `slots`.
  void judge_rows(std::span<const BeforeAndAfter> figures, std::span<const Slot* const> slots,
                  std::optional<double> least);
  void note_regression(const Slot& slot, const std::string& fault);
  void check_whole(const Results& second);
};

}  // namespace ibccsweep
