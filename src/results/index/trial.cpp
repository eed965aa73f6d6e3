#include "results/index/trial.hpp"

#include <algorithm>

#include "results/index/columns.hpp"

namespace ibccsweep {
void Trial::fail(Status how, std::string why) {
  status = how;
  reason = std::move(why);
  metrics.clear();
  flows.clear();
  score.reset();
  violations.clear();
  expectations.clear();
}

bool Trial::passed() const {
  return status == Status::ok && std::ranges::all_of(expectations, &Expectation::met);
}

bool Trial::is_unsettled() const {
  return std::ranges::any_of(output_warnings, [](const std::string& warning) {
    return warning.ends_with(kUnsettledWarning);
  });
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
  for (const Values* values : {&slot.axes, &metrics, &baseline_values}) {
    if (auto value = find_in(*values, name)) return value;
  }
  for (const TrialColumn& column : trial_columns()) {
    if (column.name == name && column.exported != TrialColumn::Export::never) {
      return column.value(*this);
    }
  }
  if (slot.baseline && find_parameter(name)) return std::nullopt;  // ports held different values
  return find_in(fixed, name);
}

}  // namespace ibccsweep
