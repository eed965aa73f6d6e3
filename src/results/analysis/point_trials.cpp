#include "results/analysis/point_setup.hpp"

namespace ibccsweep {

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
