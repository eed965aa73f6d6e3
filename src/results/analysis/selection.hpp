#pragma once

#include <optional>
#include <span>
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

/// Returns the trials in the order in which they ran, unless the selection sorts them. Throws
/// InputError for a bad expression.
std::vector<const Trial*> select_trials(const Results& results, const Selection& selection);

/// Applies only the `sort` and `top` of a selection.
std::vector<const Trial*> arranged(std::vector<const Trial*> trials, const Results& results,
                                   const Selection& selection);

Strings exported_columns(const Results& results);
Table tabulate(Strings columns, const std::vector<const Trial*>& trials);

/// Returns a table with the exported columns and one row for each selected trial.
Table trial_rows(const Results& results, const Selection& selection);

/// Returns a warning that names the baselines and points whose simulated flows had not settled.
std::optional<std::string> unsettled_among(std::span<const Trial* const> trials);

/// Returns a text such as `7 of 7 trials done: 6 ok, 1 failed`. It counts the last attempt at each
/// slot.
std::string tally(const Results& results);

/// Returns the trial's main figures for a line of the log, such as ` victim_gbps=15.9 score=3`.
std::string headline(const Results& results, const Trial& trial);

}  // namespace ibccsweep
