#include "cc/mechanism.hpp"

namespace ibccsweep {

Setup Setup::of(CcConfig cc, const Values& parameters, SideFiles files) {
  Setup setup{std::move(cc), {}, std::move(files)};
  for (const auto& [name, value] : parameters) {
    if (!name.starts_with(kOptionPrefix)) continue;
    std::string key = name.substr(kOptionPrefix.size());
    if (std::ranges::count(setup.cc.options, key, &Option::key) == 0) {
      setup.other_options.push_back({std::move(key), value.text});
    }
  }
  return setup;
}

SideFiles Setup::files() const {
  SideFiles all = cc.files;
  all.insert(all.end(), other_files.begin(), other_files.end());
  return all;
}

Options Setup::options() const {
  Options all = cc.options;
  all.insert(all.end(), other_options.begin(), other_options.end());
  return all;
}

void Mechanism::complete(SweepPlan& plan) const {
  if (rules.inherit(plan)) return;
  for (const auto& [parameter, value] : default_values(parameters)) {
    plan.fill_in(parameter, value, Origin::fallback);
  }
}

Values Mechanism::values_under(const CcConfig& config) const {
  if (!config.expected) return {};
  return protocol->agreed_values({&config.expected->switches, 1}, {&config.expected->adapters, 1});
}

TuningSpace Mechanism::tuning_space(const TuningScale& scale) const {
  if (search.tuning_space == nullptr) {
    throw InputError("no settings are known to search for {}", label);
  }
  return search.tuning_space(scale);
}

void Mechanism::require_dialect(const Dialect* opensm) const {
  if (opensm == nullptr || opensm == dialect) return;
  throw InputError(
      "the base file is for {} OpenSM, which would ignore the settings of {}; pass another file "
      "with --base",
      opensm->name, label);
}

}  // namespace ibccsweep
