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
        "an imported index lists only some of the settings, so no config can be written from it; "
        "deploy the study's own file, which `show` names");
  }
  const Values parameters = run.parameters(axes);
  Basis basis{.policy = find_in(run.definition, kBasePolicyKey).value_or("")};
  if (const auto table = find_in(parameters, "cct")) {
    basis.tables.emplace(table->text, table_called(run, table->text));
  }
  return Setup::of(mechanism_of(run).writer.configure(parameters, basis), parameters,
                   render_files(run.definition, parameters));
}

PointView::PointView(const Results& results, Path results_directory, const std::string& name)
    : directory(std::move(results_directory)) {
  Slot wanted;
  if (to_number(name)) {
    wanted.point = parse_integer("point", name, 0, std::numeric_limits<std::uint64_t>::max());
  } else {
    wanted.baseline = kBaselines.parse("the point is not a number, and the baseline", name);
  }
  title = fmt::format("{}: {}", results.latest().name, wanted.label());

  for (const Trial& trial : results.trials) {
    if (trial.slot.point != wanted.point || trial.slot.baseline != wanted.baseline) continue;
    trials.push_back(&trial);
    Values& values = parameters.emplace_back(trial.slot.axes);
    values.insert(trial.baseline_values.begin(), trial.baseline_values.end());
    for (const auto& [parameter, value] : results.latest().fixed) {
      if (trial.find(parameter, results.latest().fixed)) values.emplace(parameter, value);
    }
  }
  if (trials.empty()) throw InputError("{} has no trial in {}", wanted.label(), directory.string());
}

}  // namespace ibccsweep
