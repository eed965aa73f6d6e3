#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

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
