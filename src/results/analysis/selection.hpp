#pragma once

#include <optional>
#include <string>

#include "results/index/results.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// Which trials to show, and in what order.
struct Selection {
  std::optional<std::string> where;
  /// An expression, perhaps followed by `asc` or `desc`. `score` alone means the best first.
  std::optional<std::string> sort;
  std::optional<std::size_t> top;
};

/// In the order of running, unless sorted. Throws InputError for a bad expression.
std::vector<const Trial*> select_trials(const Results& results, const Selection& selection);

/// Only the `sort` and `top` of a selection.
std::vector<const Trial*> arranged(std::vector<const Trial*> trials, const Results& results,
                                   const Selection& selection);

Strings exported_columns(const Results& results);
Table tabulate(Strings columns, const std::vector<const Trial*>& trials);

/// The exported columns, one row per trial.
Table trial_rows(const Results& results, const std::vector<const Trial*>& trials);

/// Whether a metric of flows would tell a reader of these trials nothing, or too much.
bool is_detail(const std::string& metric, const std::vector<const Trial*>& trials);

/// `7 of 7 trials done: 6 ok, 1 failed`, counting the last attempt at each slot.
std::string tally(const Results& results);

/// ` victim_gbps=15.9 score=3`: what is worth a line of the log.
std::string headline(const Results& results, const Trial& trial);

}  // namespace ibccsweep
