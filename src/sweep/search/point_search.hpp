#pragma once

#include "sweep/search/adaptive_model.hpp"

namespace ibccsweep {

/// A search that picks one point at a time. This base gives each its repeats and its baselines.
class PointSearch : public SearchStrategy {
 public:
  explicit PointSearch(const Inputs& inputs)
      : SearchStrategy(inputs.history),
        campaign_(inputs.campaign),
        spacing_(inputs.grid.budget().spacing) {}

  std::optional<Slot> next(std::uint64_t trials_left) final;

 protected:
  /// Returns a point that has not been tried, or nothing if none is left.
  virtual std::optional<std::uint64_t> choose_point() = 0;

 private:
  [[nodiscard]] std::optional<Slot> baseline_before(const Values& axes) const;

  const Campaign& campaign_;
  BaselineSpacing spacing_;
};

/// Spreads its points evenly over the space, whatever they score.
class RandomSearch : public PointSearch {
 public:
  explicit RandomSearch(const Inputs& inputs)
      : PointSearch(inputs),
        grid_(inputs.grid),
        sequence_(inputs.campaign.sweep.space, inputs.campaign.schedule.search.seed) {}

 protected:
  std::optional<std::uint64_t> choose_point() override {
    return sequence_.next(
        [&](std::uint64_t point) { return grid_.admits(point) && !history().has_tried(point); });
  }

 private:
  const Grid& grid_;
  HaltonSequence sequence_;
};

/// Chooses the points that the scores so far make most promising.
class AdaptiveSearch : public PointSearch {
 public:
  explicit AdaptiveSearch(const Inputs& inputs)
      : PointSearch(inputs), model_(inputs.campaign, inputs.grid, inputs.hints) {}

  void observe(std::uint64_t point) override { model_.observe(history().observation_of(point)); }
  std::vector<std::uint64_t> leaders() override { return model_.leaders(); }

 protected:
  std::optional<std::uint64_t> choose_point() override { return model_.next(); }

 private:
  AdaptiveModel model_;
};

}  // namespace ibccsweep
