#pragma once

#include <cmath>

#include "index/statistics.hpp"
#include "report/rows.hpp"

namespace ibccsweep {

/// A metric over two axes. Each cell has the best mean among the points that it covers, of the
/// feasible ones if there are any.
class HeatMap {
 public:
  /// `axes` is `X,Y`. Throws InputError.
  HeatMap(const Results& results, std::string_view axes, const std::optional<std::string>& metric,
          const std::optional<std::string>& where);

  /// Neighbouring values of X share a column where not all fit.
  [[nodiscard]] std::string draw(std::optional<std::size_t> width, bool colour) const;
  /// A row for each cell that has a point.
  [[nodiscard]] Table table() const;

 private:
  struct Spot {
    std::uint64_t point = 0;
    bool feasible = false;
    double merit = 0;  ///< the mean, with its sign turned if lower is better

    [[nodiscard]] bool beats(const Spot& other) const {
      return std::pair(feasible, merit) > std::pair(other.feasible, other.merit);
    }
  };

  using Spots = std::map<std::pair<std::size_t, std::size_t>, Spot>;  // by row and column

  static void keep_better(Spots& spots, const Spots::key_type& place, const Spot& spot);
  [[nodiscard]] std::string figure(const Spot& spot, int digits) const;
  [[nodiscard]] std::string grid(std::size_t per_column, int digits, bool colour) const;
  [[nodiscard]] std::string legend(bool colour) const;

  const Run& run_;
  std::string metric_;
  double sign_;
  Axis x_;
  Axis y_;
  Spots spots_;
  Spot best_;
  Interval merits_{HUGE_VAL, -HUGE_VAL};
};

}  // namespace ibccsweep
