#include "run/schedule.hpp"

#include "support/number.hpp"
#include "support/signals.hpp"

namespace ibccsweep {

Schedule::Schedule(const Campaign& campaign, const Grid& grid, const Results& results,
                   bool retry_failed, const std::vector<Hint>& hints)
    : campaign_(campaign),
      grid_(grid),
      results_(results),
      effort_(grid.effort()),
      agenda_(grid, results) {
  if (effort_.method == SearchMethod::adaptive) adaptive_.emplace(campaign, grid, hints);
  if (effort_.method == SearchMethod::random) {
    scatter_.emplace(campaign.space, campaign.search.seed);
  }
  catch_up();

  const auto earlier = results.earlier_attempts();
  for (const Trial& trial : results.trials) {
    if (earlier.contains(&trial) || !has_run(trial.slot)) continue;
    // A slot that has run, but not in its last attempt, is a retry that was cut short.
    if (trial.status == Status::not_applied) {
      postponed_.push_back(trial.slot);
    } else if (!trial.ran() || (retry_failed && trial.status != Status::ok)) {
      queue_.push_back(trial.slot);
    }
  }
  // Baselines first, since scores may be relative to them.
  std::ranges::stable_partition(queue_, [](const Slot& slot) { return slot.baseline.has_value(); });

  const std::uint64_t to_explore =
      effort_.capped ? effort_.exploring - std::min<std::uint64_t>(effort_.exploring, done_.size())
                     : agenda_.size();
  const std::uint64_t confirmed = to_explore > 0 ? 0 : confirmed_;
  const std::uint64_t to_confirm = effort_.confirming - std::min(effort_.confirming, confirmed);
  planned_ = done_.size() + to_explore + to_confirm;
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
    if (auto slot = choose()) return slot;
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
  return exploring_ && effort_.method == SearchMethod::grid ? agenda_.peek(skipped - queue_.size())
                                                            : nullptr;
}

void Schedule::catch_up() {
  for (; noted_ < results_.trials.size(); ++noted_) {
    throw_if_interrupted();
    if (results_.trials[noted_].ran()) take_note(results_.trials[noted_]);
  }
}

void Schedule::take_note(const Trial& trial) {
  const Slot& slot = trial.slot;
  const bool is_new = done_.insert(slot.key()).second;
  highest_repeat_ = std::max(highest_repeat_, slot.repeat);
  if (slot.role == Role::confirmation) {
    if (is_new) ++confirmed_;
    return;
  }
  if (slot.baseline && slot.baseline == campaign_.baselines.front()) {
    failed_baselines_ = trial.status == Status::ok ? 0 : failed_baselines_ + 1;
  }
  if (is_new) {
    confirmed_ = 0;
    repeats_before_confirmation_ = highest_repeat_;
    since_baseline_ = slot.baseline ? 0 : since_baseline_ + 1;
    if (slot.role == Role::control) ++controls_;
  }
  if (!slot.point || (effort_.method == SearchMethod::grid && effort_.leaders == 0)) return;

  const double sign = campaign_.objective && !campaign_.objective->maximize ? -1 : 1;
  auto& repeats = tried_[*slot.point];
  repeats[slot.repeat] = {*slot.point,
                          trial.score ? std::optional(sign * *trial.score) : std::nullopt,
                          trial.violations.empty()};
  const bool is_complete = repeats.size() >= repeats_asked_for(trial);
  if (is_new) unfinished_ = is_complete ? std::nullopt : slot.point;
  if (adaptive_ && is_complete) adaptive_->observe(observation_of(*slot.point));
}

/// `--extend` may have raised `repeats` since. The points of earlier runs count as they are.
std::size_t Schedule::repeats_asked_for(const Trial& trial) const {
  const auto recorded = find_in(results_.runs.at(trial.run - 1).definition, "repeats");
  return to_unsigned(recorded.value_or("")).value_or(campaign_.repeats);
}

Observation Schedule::observation_of(std::uint64_t point) const {
  double sum = 0;
  double count = 0;
  double feasible = 0;
  for (const auto& [repeat, seen] : tried_.at(point)) {
    if (!seen.merit) continue;
    sum += *seen.merit;
    ++count;
    if (seen.feasible) ++feasible;
  }
  return {point, count > 0 ? std::optional(sum / count) : std::nullopt, 2 * feasible > count};
}

std::optional<Slot> Schedule::choose() {
  // A point is not begun unless all of its repeats fit.
  const std::uint64_t needed =
      unfinished_ || effort_.method == SearchMethod::grid ? 1 : campaign_.repeats;
  if (effort_.capped && done_.size() + needed > effort_.exploring) return std::nullopt;
  return effort_.method == SearchMethod::grid ? agenda_.next() : search();
}

std::optional<Slot> Schedule::search() {
  std::optional<std::uint64_t> point = unfinished_;
  if (!point && adaptive_) point = adaptive_->next();
  if (!point && scatter_) {
    point = scatter_->next(
        [&](std::uint64_t other) { return grid_.admits(other) && !tried_.contains(other); });
  }
  if (!point) return std::nullopt;

  Slot slot{.point = point, .axes = campaign_.space.at(*point)};
  if (auto baseline = baseline_before(slot.axes)) return baseline;
  while (has_run(slot)) ++slot.repeat;
  return slot;
}

std::optional<Slot> Schedule::baseline_before(const Values& axes) const {
  for (const Baseline kind : campaign_.baselines) {
    for (Slot slot{std::nullopt, kind, 1, campaign_.space.other_axes(axes)};
         slot.repeat <= campaign_.repeats; ++slot.repeat) {
      if (!has_run(slot)) return slot;
    }
  }
  // Without the baseline that scores or constraints refer to, a search would learn nothing.
  const bool lacking = failed_baselines_ >= campaign_.repeats && campaign_.uses_baseline();
  if (lacking && failed_baselines_ >= campaign_.repeats + 2) {
    throw Error(
        "stopping: the baseline keeps failing, and the objective needs it; mend that, and pass "
        "--retry-failed");
  }
  const bool due = effort_.baseline_every > 0 && since_baseline_ >= effort_.baseline_every;
  if (!lacking && !due) return std::nullopt;
  return Slot{std::nullopt, campaign_.baselines.front(),
              std::max(campaign_.repeats + controls_, highest_repeat_) + 1,
              campaign_.space.other_axes(axes), Role::control};
}

std::vector<std::uint64_t> Schedule::leaders() {
  if (adaptive_) return adaptive_->leaders();
  std::vector<Observation> seen;
  for (const auto& [point, repeats] : tried_) {
    if (const Observation each = observation_of(point); each.merit && each.feasible) {
      seen.push_back(each);
    }
  }
  std::ranges::stable_sort(seen, std::greater(), &Observation::merit);
  std::vector<std::uint64_t> points;
  for (const Observation& each : seen) points.push_back(each.point);
  return points;
}

/// In rounds, each of which starts one further along, so that no rival always runs first.
void Schedule::plan_confirmation() {
  if (effort_.leaders == 0) return;
  auto points = leaders();
  points.resize(std::min<std::size_t>(points.size(), effort_.leaders));
  std::vector<Slot> round;
  std::set<std::string> baselines;
  for (const std::uint64_t point : points) {
    const Values axes = campaign_.space.at(point);
    round.push_back({point, std::nullopt, repeats_before_confirmation_, axes, Role::confirmation});
    if (campaign_.baselines.empty()) continue;
    const Baseline kind =
        contains(campaign_.baselines, Baseline::cc_off) ? Baseline::cc_off : Baseline::current;
    const Slot baseline{std::nullopt, kind, repeats_before_confirmation_,
                        campaign_.space.other_axes(axes), Role::confirmation};
    if (baselines.insert(baseline.key()).second) round.push_back(baseline);
  }
  for (unsigned number = 0; number < effort_.rounds && !round.empty(); ++number) {
    for (Slot& slot : round) {
      ++slot.repeat;
      if (!has_run(slot)) queue_.push_back(slot);
    }
    std::ranges::rotate(round, round.begin() + 1);
  }
}

}  // namespace ibccsweep
