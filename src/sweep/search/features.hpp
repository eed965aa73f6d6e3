#pragma once

#include <cstdint>
#include <vector>

#include "campaign/campaign.hpp"

namespace ibccsweep {

/// Where a point lies, for a search: points that are near each other should score alike.
using Features = std::vector<double>;

/// Describes points by what they do to a sender, where that is known, and otherwise by the places
/// of their values on their axes. Most features span 0 to 1.
class FeatureMap {
 public:
  explicit FeatureMap(const Campaign& campaign);

  /// `axes` may have values that the campaign's axes lack.
  [[nodiscard]] Features of(const Values& axes) const;
  [[nodiscard]] Features of(std::uint64_t point) const {
    return of(campaign_.sweep.space.at(point));
  }

  /// Whether nothing is ever marked or delayed, so that all CC parameters are without effect.
  [[nodiscard]] bool is_inert(const Values& axes) const { return traits(axes).is_inert; }

 private:
  [[nodiscard]] SearchGuide::Traits traits(const Values& axes) const;
  [[nodiscard]] Features unscaled(const Values& axes) const;

  const Campaign& campaign_;
  std::vector<std::vector<double>> sorted_;  ///< by axis: its numbers, or none if it has words
  Features least_;
  Features most_;
};

}  // namespace ibccsweep
