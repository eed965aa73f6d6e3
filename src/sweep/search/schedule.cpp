#include "sweep/search/schedule.hpp"

#include "support/signals.hpp"

namespace ibccsweep {

Schedule::Schedule(const Campaign& campaign, const Grid& grid, const Results& results,
                   bool retry_failed, std::span<const Hint> hints)
    : campaign_(campaign),
      budget_(grid.budget()),
      history_(campaign, results),
      strategy_(SearchStrategy::make({campaign, grid, results, history_, hints})) {
  catch_up();
  budget_ = budget_.after(history_.slots_done() - history_.confirmed);

  const auto earlier = results.earlier_attempts();
  for (const Trial& trial : results.trials) {
    if (earlier.contains(&trial) || !history_.has_run(trial.slot)) continue;
    // A slot that has run, but not in its last attempt, is a retry that was cut short.
    if (trial.status == Status::not_applied) {
      postponed_.push_back(trial.slot);
    } else if (!trial.ran() || (retry_failed && trial.status != Status::ok)) {
      queue_.push_back(trial.slot);
    }
  }
  // Baselines first, since scores may be relative to them.
  std::ranges::stable_partition(queue_, [](const Slot& slot) { return slot.baseline.has_value(); });

  const std::uint64_t to_explore = slots_to_explore(grid);
  const std::uint64_t confirmed = to_explore > 0 ? 0 : history_.confirmed;
  const std::uint64_t to_confirm = budget_.confirming - std::min(budget_.confirming, confirmed);
  planned_ = history_.slots_done() + to_explore + to_confirm;
  left_ = queue_.size() + postponed_.size() + to_explore + to_confirm;
}

bool Schedule::is_done() {
  auto slot = next();
  if (slot) queue_.push_front(std::move(*slot));
  return !slot;
}

std::optional<Slot> Schedule::next() {
  catch_up();
  if (queue_.empty() && exploring_) {
    if (auto slot = strategy_->next(budget_left())) return slot;
    queue_.swap(postponed_);
    exploring_ = !queue_.empty();
  }
  // If no leaders are dropped between rounds, all rounds can be planned at once.
  while (!exploring_ && rounds_planned_ < budget_.rounds.size() &&
         (queue_.empty() || !budget_.drops_leaders())) {
    plan_round();
  }
  if (queue_.empty()) return std::nullopt;
  Slot slot = std::move(queue_.front());
  queue_.pop_front();
  return slot;
}

const Slot* Schedule::peek(std::size_t skipped) {
  if (skipped < queue_.size()) return &queue_[skipped];
  return exploring_ ? strategy_->peek(skipped - queue_.size()) : nullptr;
}

void Schedule::catch_up() {
  history_.catch_up([this](std::uint64_t point) { strategy_->observe(point); });
}

std::uint64_t Schedule::budget_left() const {
  if (!budget_.capped) return std::numeric_limits<std::uint64_t>::max();
  return budget_.exploring - std::min(budget_.exploring, history_.slots_done());
}

std::uint64_t Schedule::slots_to_explore(const Grid& grid) const {
  if (budget_.capped) return budget_left();
  std::uint64_t count = budget_.exploring;
  if (history_.slots_done() == 0) return count;
  for (Grid::Cursor cursor(grid); const auto slot = cursor.next();) {
    throw_if_interrupted();
    if (history_.has_run(*slot)) --count;
  }
  return count;
}

/// Each round starts one place further along, so that no leader always runs first.
void Schedule::plan_round() {
  if (rounds_planned_ == 0) {
    leaders_ = strategy_->leaders();
  } else if (budget_.drops_leaders()) {
    std::vector<std::pair<Merit, std::uint64_t>> merits;
    for (const std::uint64_t point : leaders_) {
      merits.emplace_back(history_.confirmed_merit(point, rounds_planned_), point);
    }
    leaders_ = rank(std::move(merits));
  }
  leaders_.resize(std::min<std::size_t>(leaders_.size(), budget_.rounds[rounds_planned_]));
  const unsigned repeat = history_.repeats_before_confirmation + rounds_planned_ + 1;

  std::vector<Slot> round;
  std::set<std::string> baselines;
  for (const std::uint64_t point : leaders_) {
    const Values axes = campaign_.sweep.space.at(point);
    round.push_back({point, std::nullopt, repeat, axes, Role::confirmation});
    if (campaign_.schedule.baselines.empty()) continue;
    const Baseline kind = contains(campaign_.schedule.baselines, Baseline::cc_off)
                              ? Baseline::cc_off
                              : Baseline::current;
    const Slot baseline{std::nullopt, kind, repeat, campaign_.sweep.space.other_axes(axes),
                        Role::confirmation};
    if (baselines.insert(baseline.key()).second) round.push_back(baseline);
  }
  for (std::size_t place = 0; place < round.size(); ++place) {
    const Slot& slot = round[(rounds_planned_ + place) % round.size()];
    if (!history_.has_run(slot)) queue_.push_back(slot);
  }
  ++rounds_planned_;
}

}  // namespace ibccsweep
