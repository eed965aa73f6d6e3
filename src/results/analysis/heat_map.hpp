#pragma once

#include "results/analysis/merit.hpp"
#include "results/analysis/statistics.hpp"
#include "results/index/results.hpp"
#include "support/table.hpp"

namespace ibccsweep {

/// A metric over two axes. Each cell has the best among the points that it covers.
struct HeatMap {
  struct Spot {
    std::uint64_t point = 0;
    Merit merit;  ///< always with a value

    [[nodiscard]] double height() const { return merit.value.value_or(0); }
  };

  using Spots = std::map<std::pair<std::size_t, std::size_t>, Spot>;  ///< by row and column

  /// `axes` is `X,Y`. Throws InputError.
  HeatMap(const Results& results, std::string_view axes, const std::optional<std::string>& name,
          const std::optional<std::string>& where);

  /// The spots, if each `per_column` neighbouring values of X share a column.
  [[nodiscard]] Spots merged(std::size_t per_column) const;

  /// A row for each cell that has a point.
  [[nodiscard]] Table table() const;

  const Run& run;
  std::string metric;
  Direction direction;
  Axis x;
  Axis y;
  Spots spots;
  Spot best;
  Interval heights{HUGE_VAL, -HUGE_VAL};
};

}  // namespace ibccsweep
