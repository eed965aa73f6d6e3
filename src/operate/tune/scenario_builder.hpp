#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cc/tuning_space.hpp"
#include "operate/scenario_campaign.hpp"
#include "operate/tune/placement.hpp"
#include "support/direction.hpp"

namespace ibccsweep::tuning {

/// The victim's rate on a service level of its own. It only informs, and is not judged.
inline constexpr const char* kOwnLevelMetric = "own_level_victim_gbps";

/// Makes scenarios from a topology. Each list has the cheapest and most telling first.
class ScenarioBuilder {
 public:
  /// The most senders of a hotspot whose victim is to be freed.
  static constexpr unsigned kWidestHotspot = 24;

  /// With `has_rails`, hosts use all their adapters where a job would.
  ScenarioBuilder(const HostRoles& roles, const Topology& topology, const Routes& routes,
                  const Assumptions& model, bool has_rails)
      : roles_(roles), topology_(topology), routes_(routes), model_(model), has_rails_(has_rails) {}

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
  class Variant;

  const HostRoles& roles_;
  const Topology& topology_;
  const Routes& routes_;
  Assumptions model_;
  bool has_rails_;
};

}  // namespace ibccsweep::tuning
