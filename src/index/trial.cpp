#include "index/trial.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

std::optional<Value> column(const Trial& trial, std::string_view name) {
  const auto count = [](std::uint64_t number) { return Value::of(static_cast<double>(number)); };
  const auto word = [](std::string_view text) { return Value::word(std::string(text)); };
  if (name == "trial") return count(trial.number);
  if (name == "point" && trial.slot.point) return count(*trial.slot.point);
  if (name == "baseline" && trial.slot.baseline) return word(kBaselines[*trial.slot.baseline]);
  if (name == "repeat") return count(trial.slot.repeat);
  if (name == "status") return word(kStatuses[trial.status]);
  if (name == "fabric") return word(kFabricKinds[trial.fabric]);
  if (name == "verified") return Value::flag(trial.verified);
  if (name == "started" && !trial.started.empty()) return word(trial.started);
  if (name == "score" && trial.score) return Value::of(*trial.score);
  if (name == "role") return word(kRoles[trial.slot.role]);
  if (name == "feasible" && trial.status == Status::ok) {
    return Value::flag(trial.violations.empty());
  }
  if (name == "reason" && !trial.passed()) return word(trial.complaint());
  return std::nullopt;
}

}  // namespace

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
  if (auto value = column(*this, name)) return value;
  if (slot.baseline && find_parameter(name)) return std::nullopt;  // ports held different values
  return find_in(fixed, name);
}

}  // namespace ibccsweep
