#pragma once

#include "results/analysis/metrics.hpp"
#include "results/analysis/standings.hpp"
#include "results/analysis/statistics.hpp"
#include "results/index/results.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// A metric over two axes. Each cell shows the best of the points that it covers.
struct HeatMap {
  struct Spot {
    std::uint64_t point = 0;
    Merit merit;  ///< This always has a value.

    [[nodiscard]] double height() const { return merit.value.value_or(0); }
  };

  /// The key is the row and the column.
  using Spots = std::map<std::pair<std::size_t, std::size_t>, Spot>;

  /// `axes` names two axes, as `X,Y`. Throws InputError for an unknown axis or metric.
  HeatMap(const Results& results, std::string_view axes, const std::optional<std::string>& name,
          const std::optional<std::string>& where);

  /// Returns the spots of a narrower map, in which `per_column` values of X share each column.
  [[nodiscard]] Spots merged(std::size_t per_column) const;

  /// Returns a table with a row for each cell that has a point.
  [[nodiscard]] Table table() const;

  const Run& run;
  Metric metric;
  Axis x;
  Axis y;
  Spots spots;
  Spot best;
  Interval heights{HUGE_VAL, -HUGE_VAL};
};

}  // namespace ibccsweep
