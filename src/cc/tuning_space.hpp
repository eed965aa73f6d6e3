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
  Gbps link;                ///< the usual rate of a host's link
  unsigned senders = 1;     ///< of the largest hotspot that is to be tamed
  bool is_widened = false;  ///< senders have reached `TuningSpace::throttling_limit`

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

/// The settings among which `tune` looks.
struct TuningSpace {
  Values settings;
  /// Neighbouring values act alike. Widening only appends values.
  std::vector<Axis> axes;
  std::map<std::string, TableShape> tables;  ///< by the names that the axes use
  /// Points to try before the search, each as a place on every axis.
  std::vector<std::vector<std::size_t>> first_guesses;
  /// The CongestionControl::throttling beyond which a sender cannot be slowed.
  std::optional<double> throttling_limit;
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
