#include "sweep/search/trial_history.hpp"

#include "results/analysis/statistics.hpp"
#include "support/number.hpp"
#include "support/signals.hpp"

namespace ibccsweep {

void TrialHistory::catch_up(const std::function<void(std::uint64_t)>& observe) {
  for (; noted_ < results_.trials.size(); ++noted_) {
    throw_if_interrupted();
    const Trial& trial = results_.trials[noted_];
    values_.observe(trial);
    if (trial.ran() && take_note(noted_)) observe(trial.slot.point.value_or(0));
  }
}

bool TrialHistory::take_note(std::size_t index) {
  const Trial& trial = results_.trials[index];
  const Slot& slot = trial.slot;
  const bool is_new = done_.insert(slot.key()).second;
  highest_repeat = std::max(highest_repeat, slot.repeat);
  if (slot.role == Role::confirmation) {
    if (is_new) ++confirmed;
    if (slot.point) confirmations_[*slot.point][slot.repeat] = index;
    return false;
  }
  if (slot.baseline && slot.baseline == campaign_.schedule.baselines.front()) {
    failed_baselines = trial.status == Status::ok ? 0 : failed_baselines + 1;
  }
  if (is_new) {
    confirmed = 0;
    repeats_before_confirmation = highest_repeat;
    points_since_baseline = slot.baseline ? 0 : points_since_baseline + 1;
    if (slot.role == Role::control) ++controls;
  }
  if (!slot.point) return false;

  auto& repeats = tried_[*slot.point];
  repeats[slot.repeat] = index;
  const bool is_complete = repeats.size() >= repeats_asked_for(trial);
  if (is_new) unfinished = is_complete ? std::nullopt : slot.point;
  return is_complete;
}

/// Returns `repeats` as it was in the trial's own run, because `--extend` may have raised it since.
std::size_t TrialHistory::repeats_asked_for(const Trial& trial) const {
  const auto recorded = find_in(results_.runs.at(trial.run - 1).definition, "repeats");
  return to_unsigned(recorded.value_or("")).value_or(campaign_.schedule.repeats);
}

Merit TrialHistory::merit_of(std::uint64_t point) const {
  std::vector<const Trial*> trials;
  for (const auto& [repeat, index] : tried_.at(point)) trials.push_back(&results_.trials[index]);
  return Merit::of(trials, campaign_.goals.direction());
}

Merit TrialHistory::confirmed_merit(std::uint64_t point, unsigned rounds) const {
  std::vector<const Trial*> trials;
  for (const auto& [repeat, index] :
       find_in(confirmations_, point).value_or(std::map<unsigned, std::size_t>())) {
    if (repeat > repeats_before_confirmation && repeat <= repeats_before_confirmation + rounds) {
      trials.push_back(&results_.trials[index]);
    }
  }
  return Merit::of(trials, campaign_.goals.direction());
}

Observation TrialHistory::observation_of(std::uint64_t point) const {
  const Merit merit = merit_of(point);
  std::vector<double> margins;
  for (const auto& [repeat, index] : tried_.at(point)) {
    if (const auto margin = margin_of(results_.trials[index])) margins.push_back(*margin);
  }
  return {point, merit.value, merit.counts(),
          margins.empty() ? std::nullopt : std::optional(Summary(margins).median)};
}

/// A constraint that is not a plain comparison has a margin of 1 or -1. A failed trial has -1.
std::optional<double> TrialHistory::margin_of(const Trial& trial) const {
  if (trial.status != Status::ok || !campaign_.goals.objective) return -1;
  const Objective& objective = *campaign_.goals.objective;
  double least = 1;
  for (std::size_t i = 0; i < objective.constraints.size(); ++i) {
    const auto margin = objective.margins.find(i);
    const auto value = margin != objective.margins.end()
                           ? margin->second.evaluate(values_.of(trial))
                           : std::nullopt;
    const double otherwise = contains(trial.violations, objective.constraints[i].source()) ? -1 : 1;
    least = std::min(least, value.value_or(Value()).number.value_or(otherwise));
  }
  return least > 0 && !trial.violations.empty() ? std::nullopt : std::optional(least);
}

std::vector<std::uint64_t> TrialHistory::ranked_points() const {
  std::vector<std::pair<Merit, std::uint64_t>> merits;
  for (const auto& [point, repeats] : tried_) merits.emplace_back(merit_of(point), point);
  return rank(std::move(merits));
}

}  // namespace ibccsweep
