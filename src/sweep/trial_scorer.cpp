#include "sweep/trial_scorer.hpp"

#include "workload/metrics.hpp"

namespace ibccsweep {

namespace {

constexpr const char* kDroppedForScore =
    "a score near the best, without which the later workloads are not run";

}  // namespace

void TrialScorer::observe(const Trial& trial) {
  values_.observe(trial);
  if (trial.slot.point && trial.score && trial.violations.empty()) {
    const double merit = campaign_.goals.direction() * *trial.score;
    double& best = merits_.try_emplace(*trial.slot.point, merit).first->second;
    best = std::max(best, merit);
  }
}

bool TrialScorer::has_run(const Trial& trial, const Workload& workload) const {
  return !campaign_.schedule.search.drops_early ||
         std::ranges::any_of(trial.steps, [&](const Step& step) {
           return step.kind == Step::Kind::workload && step.name == workload.foreground();
         });
}

bool TrialScorer::is_hopeless(Trial trial, Readings& so_far) const {
  constexpr double kFarBehind = 0.2;
  constexpr double kAsGood = 0.005;
  if (!campaign_.schedule.search.drops_early || !trial.slot.point ||
      trial.slot.role != Role::regular) {
    return false;
  }
  try {
    for (const Workload& workload : campaign_.workloads) {
      if (workload.foreground() != trial.steps.back().name) continue;
      read_metrics(workload, results_ / trial.directory(), so_far);
    }
  } catch (const Error&) {
    return true;  // The trial will fail for the same reason when it is assessed.
  }
  for (const Values* values : {&trial.counters, &so_far.metrics}) {
    for (const auto& [name, value] : *values) trial.metrics.set(name, value.number.value());
  }
  score(trial);
  if (!trial.violations.empty() && trial.violations.front() != kDroppedForScore) return true;
  if (!trial.score) return false;

  const double merit = campaign_.goals.direction() * *trial.score;
  std::uint64_t ahead = 0;
  for (const auto& [point, other] : merits_) {
    if (merit < other - (kFarBehind * std::abs(other))) return true;
    if (merit <= other + (kAsGood * std::abs(other)) && point != trial.slot.point) ++ahead;
  }
  // A grid runs its points for their own sake, while an adaptive search only looks for leaders.
  const Search& search = campaign_.schedule.search;
  return search.method == SearchMethod::adaptive && ahead >= search.contenders;
}

void TrialScorer::assess(Trial& trial) {
  read_output(trial);
  if (trial.status != Status::ok) return;
  values_.observe(trial);
  score(trial);
  observe(trial);
}

void TrialScorer::read_output(Trial& trial) const {
  trial.fail(Status::ok, "");
  Readings readings{trial.counters};
  trial.output_warnings.clear();
  trial.unsettled.clear();
  try {
    for (const Workload& workload : campaign_.workloads) {
      if (has_run(trial, workload)) read_metrics(workload, results_ / trial.directory(), readings);
    }
  } catch (const Error& error) {
    trial.fail(Status::failed, error.what());
    return;
  }
  for (const auto& [name, value] : readings.metrics) trial.metrics.set(name, value.number.value());
  trial.flows = std::move(readings.flows);
  trial.output_warnings = std::move(readings.warnings);
  trial.unsettled = std::move(readings.unsettled);
}

void TrialScorer::score(Trial& trial) const {
  trial.score.reset();
  trial.violations.clear();
  trial.expectations.clear();
  const Lookup lookup = values_.of(trial);
  const bool is_whole = std::ranges::all_of(
      campaign_.workloads, [&](const Workload& each) { return has_run(trial, each); });
  if (campaign_.goals.objective) {
    trial.score = campaign_.goals.objective->score.evaluate(lookup).value_or(Value()).number;
    for (const Expression& constraint : campaign_.goals.objective->constraints) {
      if (!constraint.holds(lookup) && (is_whole || constraint.evaluate(lookup))) {
        trial.violations.push_back(constraint.source());
      }
    }
    if (!is_whole && trial.violations.empty()) trial.violations.emplace_back(kDroppedForScore);
  }
  for (const Expression& expectation : campaign_.goals.expectations) {
    if (!is_whole && !expectation.evaluate(lookup)) continue;
    trial.expectations.push_back({expectation.source(), expectation.holds(lookup)});
  }
}

}  // namespace ibccsweep
