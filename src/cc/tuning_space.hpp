#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/assumptions.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace ibccsweep {

/// What the useful range of a mechanism's parameters depends on.
struct TuningScale {
  Gbps link;                ///< the usual rate of a host's link
  unsigned senders = 1;     ///< of the largest hotspot that is to be tamed
  bool is_widened = false;  ///< senders have reached `TuningSpace::throttling_limit`

  /// Of a full packet.
  [[nodiscard]] Seconds packet_time() const {
    return Seconds((4096 + Assumptions::kHeaderBytes) / link.bytes_in(Seconds(1)));
  }
};

/// The settings among which `tune` looks, as a campaign file writes them.
struct TuningSpace {
  std::string settings;  ///< the entries of a YAML map in braces
  /// Neighbouring values act alike. Widening only appends values.
  std::vector<std::pair<std::string, Strings>> axes;
  /// Points to try before the search, each as a place on every axis.
  std::vector<std::vector<std::size_t>> first_guesses;
  std::uint64_t buffer_bytes =
      Assumptions().buffer_bytes;  ///< assumed for this mechanism's switches
  /// The CongestionControl::throttling beyond which a sender cannot be slowed.
  std::optional<double> throttling_limit;
};

/// `count` whole numbers from `first`, each `factor` times the last, within `most` and without
/// repeats.
inline Strings geometric_values(double first, double factor, int count, double most) {
  Strings values;
  for (int step = 0; step < count; ++step) {
    const std::string text =
        format_number(std::clamp(std::round(first * std::pow(factor, step)), 1.0, most));
    if (!contains(values, text)) values.push_back(text);
  }
  return values;
}

}  // namespace ibccsweep
