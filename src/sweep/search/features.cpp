#include "sweep/search/features.hpp"

#include <cmath>

#include "sweep/search/shuffle.hpp"

namespace ibccsweep {
namespace {

/// The first feature is the pressure: how hard CC slows a sender. Only a narrow range of it is
/// good, so a step in it counts for more than a step in any other feature.
constexpr double kPressureSpan = 5;

/// Returns the index of `value` in `sorted`, interpolated if it lies between two entries.
double rank_among(const std::vector<double>& sorted, double value) {
  const auto above = std::ranges::lower_bound(sorted, value);
  if (above == sorted.begin()) return 0;
  const auto below = static_cast<double>(above - sorted.begin() - 1);
  return above == sorted.end() ? below : below + ((value - above[-1]) / (*above - above[-1]));
}

}  // namespace

FeatureMap::FeatureMap(const Campaign& campaign) : campaign_(campaign) {
  for (const Axis& axis : campaign.sweep.space.axes()) {
    std::vector<double>& numbers = sorted_.emplace_back();
    if (!std::ranges::all_of(axis.values,
                             [](const Value& value) { return value.number.has_value(); })) {
      continue;
    }
    for (const Value& value : axis.values) numbers.push_back(value.number.value_or(0));
    std::ranges::sort(numbers);
  }

  constexpr std::uint64_t kSample = 2000;
  const std::uint64_t size = campaign.sweep.space.size();
  const Shuffle shuffle(size, 0);
  for (std::uint64_t i = 0; i < std::min(size, kSample); ++i) {
    const Features features = unscaled(campaign.sweep.space.at(shuffle[i]));
    if (i == 0) least_ = most_ = features;
    for (std::size_t f = 0; f < features.size(); ++f) {
      least_[f] = std::min(least_[f], features[f]);
      most_[f] = std::max(most_[f], features[f]);
    }
  }
}

Features FeatureMap::unscaled(const Values& axes) const {
  Features features = traits(axes).features;
  for (std::size_t a = 0; a < sorted_.size(); ++a) {
    const Axis& axis = campaign_.sweep.space.axes()[a];
    const Value& value = axes.at(axis.name);
    if (!sorted_[a].empty()) {
      // The rank is used, because it is as evenly spaced on a logarithmic axis as on a linear one.
      features.push_back(rank_among(sorted_[a], value.number.value_or(0)));
    } else if (axis.name != "cct") {
      constexpr std::size_t kMostWords = 16;  // more than that share features
      const std::size_t width = std::min(axis.values.size(), kMostWords);
      const std::size_t place = std::ranges::find(axis.values, value) - axis.values.begin();
      for (std::size_t i = 0; i < width; ++i) features.push_back(place % width == i ? 1 : 0);
    }
  }
  return features;
}

Features FeatureMap::of(const Values& axes) const {
  const Features all = unscaled(axes);
  Features features;
  for (std::size_t f = 0; f < all.size(); ++f) {
    const double span = f == 0 ? kPressureSpan : 1;
    if (most_[f] > least_[f]) {
      features.push_back(span * (all[f] - least_[f]) / (most_[f] - least_[f]));
    } else if (f == 0) {
      features.push_back(0);  // the surrogate pairs the first with each other
    }
  }
  return features;
}

SearchGuide::Traits FeatureMap::traits(const Values& axes) const {
  return campaign_.mechanism->search.traits(campaign_.sweep.parameters(axes),
                                            campaign_.sweep.basis);
}

}  // namespace ibccsweep
