#include "sweep/search/trial_budget.hpp"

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

TrialBudget TrialBudget::of(const Campaign& campaign, std::uint64_t points, std::uint64_t baselines,
                            bool partial) {
  const Search& search = campaign.schedule.search;
  TrialBudget budget;
  if (!partial) budget.spacing = BaselineSpacing::of(campaign);
  const std::uint64_t controls = budget.spacing.controls_among(points);
  budget.exploring = (points + baselines + controls) * campaign.schedule.repeats;
  if (partial) return budget;

  if (campaign.goals.objective && (search.confirm || search.method != SearchMethod::grid)) {
    const auto [leaders, rounds] =
        search.confirm.value_or(usual_confirmation(search.budget.value_or(0)));
    budget.leaders = static_cast<unsigned>(std::min<std::uint64_t>(leaders, points));
    budget.rounds = rounds;
    // Leaders that differ in other than CC parameters each need a baseline of their own.
    const std::uint64_t combinations =
        baselines / std::max<std::size_t>(campaign.schedule.baselines.size(), 1);
    budget.confirming =
        rounds * (budget.leaders + std::min<std::uint64_t>(budget.leaders, combinations));
  }
  if (!search.budget || (*search.budget >= budget.trials() && campaign.sweep.space.is_listable())) {
    return budget;
  }

  // A grid runs all of its baselines before its first point.
  const std::uint64_t to_first_result =
      search.method == SearchMethod::grid
          ? baselines + 1
          : (campaign.schedule.baselines.size() + 1) * campaign.schedule.repeats;
  if (const std::uint64_t least = budget.confirming + to_first_result; *search.budget < least) {
    throw InputError(
        campaign.place("search.budget"),
        fmt::format("the budget must be at least {}, since baselines and confirmation count too",
                    least));
  }
  budget.method = search.method;
  budget.capped = true;
  budget.exploring = *search.budget - budget.confirming;
  return budget;
}

}  // namespace ibccsweep
