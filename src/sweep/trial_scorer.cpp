#include "sweep/trial_scorer.hpp"

#include "workload/metrics.hpp"

namespace ibccsweep {

void TrialScorer::observe(const Trial& trial) {
  if (trial.status != Status::ok || trial.metrics.empty() || campaign_.schedule.baselines.empty()) {
    return;
  }
  if (trial.slot.baseline == campaign_.schedule.baselines.front()) {
    baselines_.emplace(baseline_key(campaign_.sweep.space, trial.slot.axes, Baseline::cc_off),
                       trial.metrics);
  }
}

void TrialScorer::assess(Trial& trial) {
  trial.fail(Status::ok, "");
  Readings readings{trial.counters};
  trial.output_warnings.clear();
  try {
    for (const Workload& workload : campaign_.workloads) {
      read_metrics(workload, results_ / trial.directory(), readings);
    }
  } catch (const Error& error) {
    trial.fail(Status::failed, error.what());
    return;
  }
  trial.metrics = std::move(readings.metrics);
  trial.flows = std::move(readings.flows);
  trial.output_warnings = std::move(readings.warnings);
  observe(trial);
  score(trial);
}

void TrialScorer::score(Trial& trial) const {
  trial.score.reset();
  trial.violations.clear();
  trial.expectations.clear();
  const Lookup lookup = [&](const std::string& name) { return find(trial, name); };
  if (campaign_.goals.objective) {
    trial.score = campaign_.goals.objective->score.evaluate(lookup).value_or(Value()).number;
    for (const Expression& constraint : campaign_.goals.objective->constraints) {
      if (!constraint.holds(lookup)) trial.violations.push_back(constraint.source());
    }
  }
  for (const Expression& expectation : campaign_.goals.expectations) {
    trial.expectations.push_back({expectation.source(), expectation.holds(lookup)});
  }
}

std::optional<Value> TrialScorer::find(const Trial& trial, const std::string& name) const {
  const auto in_full = [&](const std::string& metric) {
    return find_in(campaign_.goals.aliases, metric).value_or(metric);
  };
  if (!name.starts_with(kBaselinePrefix)) return trial.find(in_full(name), campaign_.sweep.fixed);
  const auto baseline =
      baselines_.find(baseline_key(campaign_.sweep.space, trial.slot.axes, Baseline::cc_off));
  if (baseline == baselines_.end()) return std::nullopt;
  return find_in(baseline->second, in_full(name.substr(kBaselinePrefix.size())));
}

}  // namespace ibccsweep
