#include "results/index/trial.hpp"

#include <algorithm>

#include "results/index/trial_fields.hpp"

namespace ibccsweep {
void Trial::fail(Status how, std::string why) {
  status = how;
  reason = std::move(why);
  metrics = {};
  flows.clear();
  score.reset();
  violations.clear();
  expectations.clear();
}

bool Trial::passed() const {
  return status == Status::ok && std::ranges::all_of(expectations, &Expectation::met);
}

Strings Trial::warnings() const {
  Strings all = output_warnings;
  for (const std::string& workload : unsettled) {
    all.push_back(fmt::format("{}: {}", workload, kUnsettledWarning));
  }
  return all;
}

std::string Trial::complaint() const {
  Strings unmet;
  for (const auto& [expression, met] : expectations) {
    if (!met) unmet.push_back(expression);
  }
  return unmet.empty() ? reason : "expected " + join(unmet, " and ");
}

Seconds Trial::length() const {
  return steps.empty() ? Seconds(0) : steps.back().start + steps.back().length;
}

Path Trial::directory() const { return fmt::format("trials/{:06}", number); }

std::optional<Value> Trial::find(const std::string& name, const Values& fixed) const {
  if (auto value = find_in(slot.axes, name)) return value;
  if (const auto value = metrics.find(name)) return Value::of(*value);
  if (auto value = find_in(baseline_values, name)) return value;
  Cell cell;
  for_each_column(*this, [&](TrialColumn column, auto get_cell) {
    if (column.name == name && column.exported != TrialColumn::Export::never) cell = get_cell();
  });
  if (cell) return cell;
  // A baseline has no value for a CC parameter on which its ports disagreed.
  if (slot.baseline && find_parameter(name)) return std::nullopt;
  return find_in(fixed, name);
}

}  // namespace ibccsweep
