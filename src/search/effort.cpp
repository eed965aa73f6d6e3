#include "search/effort.hpp"

namespace ibccsweep {
namespace {

/// About an eighth of a budget, and more of a small one, since two trials each are the least.
Search::Confirmation usual_confirmation(std::uint64_t budget) {
  if (budget < 12) return {0, 0};
  if (budget < 24) return {2, 2};
  if (budget < 50) return {3, 2};
  return budget < 200 ? Search::Confirmation{3, 3} : Search::Confirmation{4, 5};
}

}  // namespace

Effort Effort::of(const Campaign& campaign, std::uint64_t points, std::uint64_t baselines,
                  bool partial) {
  constexpr std::uint64_t kUsualSpacing = 25;
  const Search& search = campaign.search;
  Effort effort;
  // The packet model does not drift, and without an objective no point is ranked against another.
  const bool all_simulated =
      campaign.simulates() && std::ranges::all_of(campaign.workloads, &Workload::has_flows);
  if (!campaign.baselines.empty() && !partial) {
    effort.baseline_every =
        search.baseline_every.value_or(all_simulated || !campaign.objective ? 0 : kUsualSpacing);
  }
  const std::uint64_t controls =
      effort.baseline_every > 0 ? (points - 1) / effort.baseline_every : 0;
  effort.exploring = (points + baselines + controls) * campaign.repeats;
  if (partial) return effort;

  if (campaign.objective && (search.confirm || search.method != SearchMethod::grid)) {
    const auto [leaders, rounds] =
        search.confirm.value_or(usual_confirmation(search.budget.value_or(0)));
    effort.leaders = static_cast<unsigned>(std::min<std::uint64_t>(leaders, points));
    effort.rounds = rounds;
    // Leaders that differ in other than CC parameters each need a baseline of their own.
    const std::uint64_t combinations =
        baselines / std::max<std::size_t>(campaign.baselines.size(), 1);
    effort.confirming =
        rounds * (effort.leaders + std::min<std::uint64_t>(effort.leaders, combinations));
  }
  if (!search.budget || *search.budget >= effort.trials()) return effort;

  // A grid runs all of its baselines before its first point.
  const std::uint64_t to_first_result = search.method == SearchMethod::grid
                                            ? baselines + 1
                                            : (campaign.baselines.size() + 1) * campaign.repeats;
  if (const std::uint64_t least = effort.confirming + to_first_result; *search.budget < least) {
    throw InputError(
        campaign.place("search.budget"),
        fmt::format("the budget must be at least {}, since baselines and confirmation count too",
                    least));
  }
  effort.method = search.method;
  effort.capped = true;
  effort.exploring = *search.budget - effort.confirming;
  return effort;
}

}  // namespace ibccsweep
