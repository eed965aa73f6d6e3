#include <algorithm>

#include "report/table.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {

std::string to_text(const Comparison& comparison) {
  const auto& [metric, sources, verified, table, significant, correlation, warnings, regressions] =
      comparison;
  const bool tested =
      std::ranges::any_of(table.rows, [](const auto& row) { return row.back().has_value(); });
  std::string significance =
      fmt::format("{} by more than luck would explain", counted(significant, "differs", "differ"));
  if (!tested) {
    significance = sources[0] == sources[1]
                       ? "both need repeats to tell a real difference from luck"
                       : fmt::format("{} and {} numbers are not tested against each other",
                                     kNumberSources[sources[0]], kNumberSources[sources[1]]);
  }
  return fmt::format(
      "{}\n{} of a ({}) and b ({}) at {}; {}.\nAgreement on the order of the points (1 same, -1 "
      "reversed): {}\n",
      to_text(table), metric, kNumberSources[sources[0]], kNumberSources[sources[1]],
      counted(table.rows.size(), "shared point"), significance,
      correlation ? fmt::format("{:.3f}", *correlation)
                  : "none; it needs three points that differ");
}

}  // namespace ibccsweep
