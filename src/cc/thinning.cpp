#include <cmath>
#include <set>

#include "cc/space.hpp"

namespace ibccsweep {
namespace {

/// At most `count` positions on the axis.
std::set<std::size_t> spread_positions(const Axis& axis, std::size_t count) {
  constexpr double kWideRatio = 30;
  std::vector<double> numbers;
  for (const Value& value : axis.values) numbers.push_back(value.number.value_or(-1));
  const auto positive = std::ranges::find_if(numbers, [](double number) { return number > 0; });
  const bool is_wide = count > 2 && std::ranges::is_sorted(numbers) && positive != numbers.end() &&
                       numbers.back() >= kWideRatio * *positive;

  std::set<std::size_t> positions{0, numbers.size() - 1};
  for (std::size_t step = 1; step + 1 < count; ++step) {
    const double share = static_cast<double>(step) / static_cast<double>(count - 1);
    if (is_wide) {
      const double target = *positive * std::pow(numbers.back() / *positive, share);
      positions.insert(std::ranges::lower_bound(numbers, target) - numbers.begin());
    } else {
      positions.insert(std::llround(share * static_cast<double>(numbers.size() - 1)));
    }
  }
  return positions;
}

}  // namespace

Strings thin_axes(std::vector<Axis>& axes) {
  const Space::Coordinates shape = Space(axes).shape();
  const auto fits = [&](std::size_t longest) {
    double points = 1;
    for (const std::size_t size : shape) points *= static_cast<double>(std::min(size, longest));
    return points < Space::kMaxNumbered;
  };
  std::size_t longest = shape.empty() ? 2 : std::ranges::max(shape);
  while (longest > 2 && !fits(longest)) --longest;
  if (!fits(longest)) {
    throw InputError("the sweep has {} axes, which is too many to number its points", axes.size());
  }

  Strings thinned;
  std::map<std::size_t, std::set<std::size_t>> kept;  // by dimension
  for (Axis& axis : axes) {
    if (axis.values.size() <= longest) continue;
    std::vector<Value> values;
    for (const std::size_t position :
         kept.try_emplace(axis.dimension, spread_positions(axis, longest)).first->second) {
      values.push_back(axis.values[position]);
    }
    axis.values = std::move(values);
    thinned.push_back(axis.name);
  }
  return thinned;
}

}  // namespace ibccsweep
