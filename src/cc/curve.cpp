#include "cc/curve.hpp"

#include <cmath>

#include "support/error.hpp"

namespace ibccsweep {
namespace {

/// `along` runs from 0 to 1.
double delay_at(Curve curve, double along, double longest) {
  if (curve == Curve::linear) return longest * along;
  if (curve == Curve::quadratic) return longest * along * along;
  return std::pow(1 + longest, along) - 1;
}

}  // namespace

CongestionTable curve_table(Curve curve, double longest_delay, std::size_t length) {
  constexpr double kRoundingSlack = 1e-6;  // 5% must give 19 packet times, not 18.999...
  for (unsigned shift = TableEntry::kMaxShift + 1; shift-- > 0;) {
    const double steps_per_packet = 1U << shift;
    const double top = std::floor((longest_delay * steps_per_packet) + kRoundingSlack);
    if (top < 1) {
      throw InputError(
          "the longest delay is {:.3g} packet times, less than the finest step of 1/8, so the "
          "table would slow nothing",
          longest_delay);
    }
    if (top > TableEntry::kMaxMultiplier) continue;

    CongestionTable table;
    for (std::size_t i = 0; i < length; ++i) {
      const double along = static_cast<double>(i) / static_cast<double>(length - 1);
      const double steps = delay_at(curve, along, top / steps_per_packet) * steps_per_packet;
      table.entries.push_back({shift, static_cast<unsigned>(std::lround(steps))});
    }
    if (table.text().size() <= CongestionTable::kMaxText) return table;
  }
  throw InputError("the longest delay is {:.0f} packet times; a table entry holds at most {}",
                   longest_delay, TableEntry::kMaxMultiplier);
}

}  // namespace ibccsweep
