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
    if (!exploring_) plan_confirmation();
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

/// In rounds, each of which starts one further along, so that no rival always runs first.
void Schedule::plan_confirmation() {
  if (budget_.leaders == 0) return;
  auto points = strategy_->leaders();
  points.resize(std::min<std::size_t>(points.size(), budget_.leaders));
  std::vector<Slot> round;
  std::set<std::string> baselines;
  for (const std::uint64_t point : points) {
    const Values axes = campaign_.sweep.space.at(point);
    round.push_back(
        {point, std::nullopt, history_.repeats_before_confirmation, axes, Role::confirmation});
    if (campaign_.schedule.baselines.empty()) continue;
    const Baseline kind = contains(campaign_.schedule.baselines, Baseline::cc_off)
                              ? Baseline::cc_off
                              : Baseline::current;
    const Slot baseline{std::nullopt, kind, history_.repeats_before_confirmation,
                        campaign_.sweep.space.other_axes(axes), Role::confirmation};
    if (baselines.insert(baseline.key()).second) round.push_back(baseline);
  }
  for (unsigned number = 0; number < budget_.rounds && !round.empty(); ++number) {
    for (Slot& slot : round) {
      ++slot.repeat;
      if (!history_.has_run(slot)) queue_.push_back(slot);
    }
    std::ranges::rotate(round, round.begin() + 1);
  }
}

}  // namespace ibccsweep
