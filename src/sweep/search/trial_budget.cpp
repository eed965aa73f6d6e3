#include "sweep/search/trial_budget.hpp"

#include <algorithm>
#include <numeric>

namespace ibccsweep {
namespace {

/// Confirmation takes about an eighth of a budget, or more of a small one, as leaders run twice.
Search::Confirmation usual_confirmation(std::uint64_t budget) {
  if (budget < 12) return {0, 0};
  if (budget < 24) return {2, 2};
  if (budget < 50) return {3, 2};
  return budget < 200 ? Search::Confirmation{3, 3} : Search::Confirmation{4, 5};
}

/// Under noise, telling the leaders apart is worth more than a few more points. So a large budget
/// starts with many, and drops the worst after each round.
constexpr std::uint64_t kLeastToEliminate = 100;
constexpr std::array kElimination{8U, 6U, 4U, 3U, 2U, 2U};

/// Sets the confirmation rounds of a capped budget. Each also has `baselines` baseline trials.
void set_rounds(TrialBudget& budget, std::vector<unsigned> rounds, std::uint64_t baselines) {
  const std::uint64_t all = budget.trials();
  budget.rounds = std::move(rounds);
  budget.confirming = 0;
  for (const unsigned leaders : budget.rounds) budget.confirming += leaders + baselines;
  budget.exploring = all - budget.confirming;
}

}  // namespace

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

TrialBudget TrialBudget::after(std::uint64_t explored) const {
  if (!drops_leaders() || explored <= exploring) return *this;
  const auto [count, repeats] = usual_confirmation(trials());
  const bool has_baseline = confirming > std::reduce(rounds.begin(), rounds.end());
  TrialBudget shorter = *this;
  set_rounds(shorter, std::vector(repeats, count), has_baseline ? 1 : 0);
  return shorter;
}

TrialBudget TrialBudget::of(const Campaign& campaign, std::uint64_t points, std::uint64_t baselines,
                            bool partial) {
  const Search& search = campaign.schedule.search;
  TrialBudget budget;
  if (!partial) budget.spacing = BaselineSpacing::of(campaign);
  const std::uint64_t controls = budget.spacing.controls_among(points);
  budget.exploring = (points + baselines + controls) * campaign.schedule.repeats;
  if (partial) return budget;

  // Leaders that differ in other than CC parameters each need a baseline of their own.
  const std::uint64_t combinations =
      baselines / std::max<std::size_t>(campaign.schedule.baselines.size(), 1);
  if (campaign.goals.objective && (search.confirm || search.method != SearchMethod::grid)) {
    const auto [leaders, rounds] =
        search.confirm.value_or(usual_confirmation(search.budget.value_or(0)));
    budget.rounds.assign(rounds, static_cast<unsigned>(std::min<std::uint64_t>(leaders, points)));
    budget.confirming =
        rounds * (budget.leaders() + std::min<std::uint64_t>(budget.leaders(), combinations));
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
  const bool can_eliminate = !search.confirm && budget.leaders() > 0 && combinations <= 1 &&
                             campaign.schedule.repeats == 1;
  if (can_eliminate && *search.budget >= kLeastToEliminate) {
    set_rounds(budget, {kElimination.begin(), kElimination.end()}, combinations);
  }
  return budget;
}

}  // namespace ibccsweep
