#include "cc/mechanism.hpp"

namespace ibccsweep {

void Mechanism::complete(SweepPlan& plan) const {
  if (rules.inherit(plan)) return;
  for (const auto& [parameter, value] : default_values(parameters)) {
    if (plan.places.contains(parameter)) continue;
    plan.fixed.emplace(parameter, value);
    plan.origins.emplace(parameter, Origin::fallback);
  }
}

Values Mechanism::values_under(const CcConfig& config) const {
  if (!config.expected) return {};
  return protocol->agreed_values({&config.expected->switches, 1}, {&config.expected->adapters, 1});
}

void Mechanism::require_dialect(const Dialect* opensm) const {
  if (opensm == nullptr || opensm == dialect) return;
  throw InputError(
      "the base file is for {} OpenSM, which would ignore the settings of {}; pass another with "
      "--base",
      opensm->name, label);
}

}  // namespace ibccsweep
