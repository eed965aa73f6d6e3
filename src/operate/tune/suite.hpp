#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cc/tuning_space.hpp"
#include "operate/tune/placement.hpp"
#include "support/direction.hpp"

namespace ibccsweep::tuning {

/// A number that a recommendation must not make worse.
struct Measure {
  enum class Kind : std::uint8_t { victim, hotspot, other };

  std::string name;
  std::string description;
  std::string metric;
  std::optional<double> ideal;  ///< what the hosts' own links would allow
  Kind kind = Kind::other;

  [[nodiscard]] Direction direction() const {
    return metric.ends_with("_us") ? Direction::minimize : Direction::maximize;
  }
};

/// One workload of the campaigns that `tune` writes.
struct Scenario {
  std::string name;
  std::string keys;  ///< its flows and times, as YAML
  std::vector<Measure> measures;
  std::string assumption;       ///< empty, or how it departs from the main ones: another placement,
                                ///< buffer or the like
  bool is_for_hardware = true;  ///< whether the traffic programs can send it
};

/// The victim is on a service level of its own here. It has no measures, since it only informs.
inline constexpr const char* kOwnLevelMetric = "own_level_victim_gbps";

/// Makes scenarios from a topology. Each list has the cheapest and most telling first.
class Suite {
 public:
  /// The most senders of a hotspot whose victim is to be freed.
  static constexpr unsigned kWidestHotspot = 24;

  /// With `has_rails`, hosts use all their adapters where a job would.
  Suite(const Survey& survey, const Topology& topology, const Routes& routes,
        const Assumptions& model, bool has_rails)
      : survey_(survey),
        topology_(topology),
        routes_(routes),
        model_(model),
        has_rails_(has_rails) {}

  /// A small and a large hotspot, each with a victim. None if the fabric can have no victim.
  [[nodiscard]] std::vector<Scenario> hotspots() const;

  /// The two hotspots, and a few switches' worth of every other kind of traffic.
  [[nodiscard]] std::vector<Scenario> for_search() const;

  /// The two hotspots, on hosts that neither the search nor the check sees.
  [[nodiscard]] std::vector<Scenario> for_plateau() const;

  /// The same kinds as in the search, on hosts that the search has not seen, for longer, and on the
  /// whole fabric.
  [[nodiscard]] std::vector<Scenario> for_check() const;

 private:
  class Builder;

  const Survey& survey_;
  const Topology& topology_;
  const Routes& routes_;
  Assumptions model_;
  bool has_rails_;
};

}  // namespace ibccsweep::tuning
