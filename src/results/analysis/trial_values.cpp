#include "results/analysis/trial_values.hpp"

namespace ibccsweep {

void TrialValues::observe(const Trial& trial) {
  const auto& kinds = campaign_.schedule.baselines;
  if (trial.status != Status::ok || trial.metrics.empty() || kinds.empty() ||
      trial.slot.baseline != kinds.front()) {
    return;
  }
  baselines_.emplace(baseline_key(campaign_.sweep.space, trial.slot.axes, Baseline::cc_off),
                     trial.metrics);
}

Lookup TrialValues::of(const Trial& trial) const {
  return [this, &trial](const std::string& name) -> std::optional<Value> {
    const auto in_full = [&](const std::string& metric) {
      return find_in(campaign_.goals.aliases, metric).value_or(metric);
    };
    if (!name.starts_with(kBaselinePrefix)) return trial.find(in_full(name), campaign_.sweep.fixed);
    const auto baseline =
        baselines_.find(baseline_key(campaign_.sweep.space, trial.slot.axes, Baseline::cc_off));
    if (baseline == baselines_.end()) return std::nullopt;
    const auto number = baseline->second.find(in_full(name.substr(kBaselinePrefix.size())));
    return number ? std::optional(Value::of(*number)) : std::nullopt;
  };
}

}  // namespace ibccsweep
