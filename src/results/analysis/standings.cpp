#include "results/analysis/standings.hpp"

#include <cmath>

namespace ibccsweep {
namespace {

/// A baseline drifts if it has a steady trend of over 3%. With too few trials to show a trend, it
/// drifts if its last value is over 15% away from its first.
std::optional<std::string> drift_of(const Standing& baseline, const std::string& name) {
  std::vector<double> times;
  std::vector<double> values;
  for (const Trial* trial : baseline.trials) {
    if (const auto value = trial->find(name, {}).value_or(Value()).number) {
      times.push_back(static_cast<double>(trial->number));
      values.push_back(*value);
    }
  }
  if (values.size() < 2) return std::nullopt;
  const double size = std::abs(Summary(values).mean);
  const Trend trend = trend_of(times, values);
  const bool steady = trend.p_value < 0.01 && std::abs(trend.change) > 0.03 * size;
  const bool large = values.size() < 4 && std::abs(values.back() - values.front()) > 0.15 * size;
  if (!steady && !large) return std::nullopt;
  return fmt::format(
      "the baseline {} drifts: its {} went from {:.4g} in trial {} to {:.4g} in trial {}, so early "
      "and late points may not compare fairly",
      kBaselines[baseline.slot.baseline.value_or(Baseline::cc_off)], name, values.front(),
      times.front(), values.back(), times.back());
}

/// Returns the numbers that those trials have for `name`.
std::vector<double> numbers_of(std::span<const Trial* const> trials, const std::string& name) {
  std::vector<double> numbers;
  const bool is_score = name == "score";  // `find` would also format each score as text.
  for (const Trial* trial : trials) {
    const auto number = is_score ? trial->score : trial->find(name, {}).value_or(Value()).number;
    if (number) numbers.push_back(*number);
  }
  return numbers;
}

template <typename Key>
void add_to(std::map<Key, Standing>& standings, const Key& key, const Trial& trial) {
  standings.try_emplace(key, Standing{trial.slot}).first->second.trials.push_back(&trial);
}

}  // namespace

Merit Merit::of(std::span<const Trial* const> trials, Direction direction,
                const std::string& name) {
  int balance = 0;
  for (const Trial* trial : trials) {
    if (trial->status == Status::ok) balance += trial->violations.empty() ? 1 : -1;
  }
  Merit merit{.feasible = balance > 0};
  if (auto numbers = numbers_of(trials, name); !numbers.empty()) {
    merit.value = direction * Summary(std::move(numbers)).mean;
  }
  return merit;
}

std::optional<Summary> Standing::summary(const std::string& name) const {
  std::vector<double> values = numbers_of(trials, name);
  return values.empty() ? std::nullopt : std::optional<Summary>(std::move(values));
}

bool Standing::feasible() const { return Merit::of(trials, Direction::maximize).feasible; }

Standing Standing::confirmation(std::uint64_t first) const {
  Standing fresh{slot};
  std::ranges::copy_if(trials, std::back_inserter(fresh.trials), [&](const Trial* trial) {
    return trial->slot.role == Role::confirmation && trial->number >= first;
  });
  return fresh;
}

Standings::Standings(const Results& results)
    : space(results.latest().space), direction(results.latest().direction) {
  const auto attempts = results.attempts();
  std::vector<const Trial*> confirmations;
  for (std::size_t place = 0; const Trial& trial : results.trials) {
    const Slot& slot = trial.slot;
    const Attempt attempt = attempts[place++];
    if (attempt.is_first_to_run && slot.role != Role::confirmation) {
      confirmation_start = trial.number + 1;
    }
    if (attempt.is_last) ++slots;
    if (!trial.ran() || !attempt.is_last) continue;
    if (slot.baseline) {
      add_to(baselines, baseline_key(space, slot.axes, *slot.baseline), trial);
      continue;
    }
    add_to(points, slot.point.value_or(0), trial);
    if (slot.role == Role::confirmation) confirmations.push_back(&trial);
  }
  for (const Trial* trial : confirmations) {
    if (trial->number >= confirmation_start) run_again.insert(trial->slot.point.value_or(0));
  }
}

std::vector<const Standing*> Standings::ranked() const {
  std::vector<std::pair<Merit, const Standing*>> merits;
  for (const auto& [point, standing] : points) {
    merits.emplace_back(Merit::of(standing.trials, direction), &standing);
  }
  return rank(std::move(merits));
}

std::vector<const Standing*> Standings::contenders() const {
  auto order = ranked();
  std::erase_if(order, [this](const Standing* standing) { return is_refuted(*standing); });
  return order;
}

bool Standings::is_refuted(const Standing& standing) const {
  return standing.slot.point && run_again.contains(*standing.slot.point) &&
         !Merit::of(standing.confirmation(confirmation_start).trials, direction).counts();
}

const Standing* Standings::baseline_for(const Values& axes, Baseline kind) const {
  const auto found = baselines.find(baseline_key(space, axes, kind));
  return found != baselines.end() ? &found->second : nullptr;
}

Strings Standings::drift() const {
  Strings warnings;
  for (const auto& [key, baseline] : baselines) {
    Strings names{"score"};
    // A score that is relative to the baseline starts at 0, so that any change would look large.
    // The metrics are checked in its place.
    const Trial& first = *baseline.trials.front();
    if (first.score.value_or(0) == 0) {
      names.clear();
      for (const auto& [name, value] : first.metrics) {
        if (!first.counters.contains(name)) names.emplace_back(name);
      }
    }
    for (const std::string& name : names) {
      const auto warning = drift_of(baseline, name);
      if (!warning) continue;
      warnings.push_back(*warning);
      break;
    }
  }
  return warnings;
}

}  // namespace ibccsweep
