#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "sweep/search/grid.hpp"
#include "sweep/search/halton_sequence.hpp"
#include "sweep/search/search_strategy.hpp"
#include "sweep/search/surrogate.hpp"

namespace ibccsweep {

/// Chooses the point with the greatest expected improvement under a Gaussian process, times its
/// chance of meeting the constraints under another.
///
/// Each choice depends only on the seed and on what was observed, in order, so a resumed search
/// goes on as if it had never stopped.
class AdaptiveModel {
 public:
  AdaptiveModel(const Campaign& campaign, const Grid& grid, std::span<const Hint> hints);

  /// Replaces any earlier observation of the same point.
  void observe(const Observation& observation);
  /// Returns the point to try next, or nothing if all have been observed.
  std::optional<std::uint64_t> next();
  /// The observed points that are feasible, the most promising first. Their neighbours' results
  /// count too, so a lucky trial alone does not put a point ahead.
  std::vector<std::uint64_t> leaders();

 private:
  struct Description {
    Features features;
    std::optional<std::string> inert_kind;  ///< the same for points that cannot differ in effect
  };

  const Description& describe(std::uint64_t point);
  [[nodiscard]] double hint_at(const Features& features) const;
  [[nodiscard]] bool is_fresh(std::uint64_t point) const;
  /// Returns false for a point that was observed, or must act just like one that was.
  bool is_informative(std::uint64_t point);
  std::optional<std::uint64_t> initial_point();
  std::vector<std::uint64_t> candidates(const std::vector<std::uint64_t>& best_so_far);
  [[nodiscard]] std::vector<double> targets() const;
  [[nodiscard]] std::pair<std::vector<Features>, std::vector<double>> known_margins() const;
  std::vector<double> chances_of_feasibility(const std::vector<std::uint64_t>& points);
  std::vector<Features> places_of(const std::vector<std::uint64_t>& points);

  const Campaign& campaign_;
  const Grid& grid_;
  FeatureMap feature_map_;
  HaltonSequence sequence_;
  std::vector<std::pair<Features, double>> hints_;  ///< the best first, with merits from 1 to 0
  std::vector<std::uint64_t> hinted_points_;
  std::unordered_map<std::uint64_t, Description> descriptions_;

  std::vector<Observation> observations_;
  // These two have an entry for each observation.
  std::vector<Features> places_;
  std::vector<double> targets_;

  std::set<std::uint64_t> observed_;
  std::set<std::string> inert_kinds_;
  Surrogate surrogate_;
  Surrogate feasibility_;
};

}  // namespace ibccsweep
