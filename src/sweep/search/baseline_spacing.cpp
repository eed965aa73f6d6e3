#include "sweep/search/baseline_spacing.hpp"

#include <algorithm>

namespace ibccsweep {

BaselineSpacing BaselineSpacing::of(const Campaign& campaign) {
  constexpr std::uint64_t kUsualSpacing = 25;
  if (campaign.schedule.baselines.empty()) return {};
  // The packet model does not drift, and without an objective no point is ranked against another.
  const bool all_simulated =
      campaign.simulates() && std::ranges::all_of(campaign.workloads, &Workload::has_flows);
  return {campaign.schedule.search.baseline_every.value_or(
      all_simulated || !campaign.goals.objective ? 0 : kUsualSpacing)};
}

Slot control_slot(const Campaign& campaign, const Values& axes, unsigned repeat) {
  return {std::nullopt, campaign.schedule.baselines.front(), repeat,
          campaign.sweep.space.other_axes(axes), Role::control};
}

}  // namespace ibccsweep
