#include "results/analysis/point_setup.hpp"

namespace ibccsweep {

CongestionTable table_called(const Run& run, const std::string& name) {
  const std::string& entries = run.definition.at("cct." + name);
  return entries.empty() ? CongestionTable() : CongestionTable::parse(entries);
}

std::optional<std::string> recorded_base_value(const Run& run, const std::string& key) {
  return is_cc_option(key) ? find_in(run.base_cc, key)
                           : find_in(run.definition, std::string(kBasePrefix) + key);
}

const Mechanism& mechanism_of(const Run& run) {
  if (const auto name = find_in(run.facts, "mechanism");
      name && mechanism_named(*name) != nullptr) {
    return *mechanism_named(*name);
  }
  // Release 1.0.0 did not record it.
  Strings names = run.space.names();
  for (const auto& [name, value] : run.fixed) names.push_back(name);
  return mechanism_of_run(names);
}

Setup setup_of(const Run& run, const Values& axes) {
  if (run.is_imported()) {
    throw InputError(
        "an imported index lists only some of the settings; deploy the study's own file, which "
        "`show` names");
  }
  const Values parameters = run.parameters(axes);
  Basis basis{.policy = find_in(run.definition, kBasePolicyKey).value_or("")};
  if (const auto table = find_in(parameters, "cct")) {
    basis.tables.emplace(table->text, table_called(run, table->text));
  }
  return Setup::of(mechanism_of(run).writer.configure(parameters, basis), parameters,
                   render_files(run.definition, parameters));
}

}  // namespace ibccsweep
