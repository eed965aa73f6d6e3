#include "cc/mechanism.hpp"

namespace ibccsweep {

void Mechanism::complete(SweepPlan& plan) const {
  for (const auto& [name, value] : default_values(parameters())) {
    if (plan.places.contains(name)) continue;
    plan.fixed.emplace(name, value);
    plan.origins.emplace(name, Origin::fallback);
  }
}

Values Mechanism::values_under(const CcConfig& config) const {
  if (!config.expected) return {};
  return protocol()->agreed_values({&config.expected->switches, 1},
                                   {&config.expected->adapters, 1});
}

void Mechanism::require_dialect(const Dialect* dialect) const {
  if (dialect == nullptr || dialect == identity.dialect) return;
  throw InputError(
      "the base file is for {} OpenSM, which would ignore the settings of {}; pass another with "
      "--base",
      dialect->name, identity.label);
}

}  // namespace ibccsweep
