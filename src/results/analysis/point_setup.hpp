#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

CongestionTable table_called(const Run& run, const std::string& name);

/// What the base file had for an option when the trials ran.
std::optional<std::string> recorded_base_value(const Run& run, const std::string& key);

const Mechanism& mechanism_of(const Run& run);

/// What the subnet manager was given for a point. All points of a run have the same options, in the
/// same order. Throws InputError for an imported run.
Setup setup_of(const Run& run, const Values& axes);

/// One point, or the baselines of one kind, with all of their trials.
struct PointView {
  std::string title;
  Path directory;
  std::vector<const Trial*> trials;
  std::vector<Values> parameters;  ///< This holds every parameter of each trial.

  /// `name` is a point's number, `cc-off` or `current`. Throws InputError if it has no trial.
  PointView(const Results& results, Path results_directory, const std::string& name);
};

}  // namespace ibccsweep
