#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "cc/curve.hpp"
#include "cc/space.hpp"
#include "model/assumptions.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// What the useful range of a mechanism's parameters depends on.
struct TuningScale {
  Gbps link;             ///< the usual rate of a host's link
  unsigned senders = 1;  ///< of the largest hotspot that is to be tamed

  /// The time that the link takes to send a full packet.
  [[nodiscard]] Seconds packet_time() const {
    return Seconds((4096 + Assumptions::kHeaderBytes) / link.bytes_in(Seconds(1)));
  }
};

/// A congestion control table that follows a curve down to `min_rate`, a share of the link.
struct TableShape {
  Curve curve = Curve::linear;
  double min_rate = 0;
};

/// A point of a TuningSpace: a place on each axis.
using Candidate = Space::Coordinates;

/// The settings among which `tune` looks.
struct TuningSpace {
  Values settings;
  std::vector<Axis> axes;                    ///< Neighbouring values act alike.
  std::map<std::string, TableShape> tables;  ///< by the names that the axes use
  /// Two axes, of which the first must have the lower value.
  std::optional<std::pair<std::size_t, std::size_t>> ordered_axes;
  std::vector<Candidate> first_guesses;
  /// It slows the senders of any hotspot so much that no measurement can miss it.
  std::optional<Candidate> harshest;
  /// For each parameter, the lowest and the highest value that real sites or vendors have
  /// published.
  std::map<std::string, std::pair<double, double>> published;
  /// The parameter that confines this CC to some SLs. It is empty if there is none.
  std::string levels_parameter;
  /// The parameter that names the SL of this CC's own notices, if there is one.
  std::string notice_level_parameter;
  /// Simulations are this many times as long, since this CC is slow to act.
  double slowness = 1;

  [[nodiscard]] bool admits(const Candidate& candidate) const {
    const auto number = [&](std::size_t axis) { return axes[axis].values[candidate[axis]].number; };
    return !ordered_axes || number(ordered_axes->first) < number(ordered_axes->second);
  }
  /// The values on the axes, without the settings.
  [[nodiscard]] Values values(const Candidate& candidate) const {
    Values chosen;
    for (auto place = candidate.begin(); const Axis& axis : axes) {
      chosen[axis.name] = axis.values.at(*place++);
    }
    return chosen;
  }
  [[nodiscard]] bool is_unpublished(const std::string& name, const Value& value) const {
    const auto range = find_in(published, name);
    return range && value.number && (*value.number < range->first || *value.number > range->second);
  }
};

/// `count` whole numbers from `first`, each `factor` times the last, within `most` and without
/// repeats.
inline std::vector<Value> geometric_values(double first, double factor, int count, double most) {
  std::vector<Value> values;
  for (int step = 0; step < count; ++step) {
    const Value value =
        Value::of(std::clamp(std::round(first * std::pow(factor, step)), 1.0, most));
    if (!contains(values, value)) values.push_back(value);
  }
  return values;
}

/// The place among `values` of the one that is nearest to `wanted`, by their ratio.
inline std::size_t place_nearest(const std::vector<Value>& values, double wanted) {
  const auto distance = [&](const Value& value) {
    return std::abs(std::log1p(value.number.value_or(1)) - std::log1p(wanted));
  };
  return std::ranges::min_element(values, {}, distance) - values.begin();
}

/// Each of `numbers`, times `unit`.
inline std::vector<Value> listed_values(std::initializer_list<double> numbers, double unit = 1) {
  std::vector<Value> values;
  for (const double number : numbers) values.push_back(Value::of(number * unit));
  return values;
}

}  // namespace ibccsweep
