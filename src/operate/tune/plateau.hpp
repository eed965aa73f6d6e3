#pragma once

#include <map>
#include <vector>

#include "operate/tune/stage.hpp"

// A winner that is one step from a cliff would fall off it on a real fabric, which is not quite the
// model.
namespace ibccsweep::tuning {

/// The candidate, and each point that is one step from it on an axis of more than two values.
std::vector<Candidate> surroundings(const Candidate& candidate, const TuningSpace& space);

/// The leaders, the best first, by their own `worth` and that of their surroundings in equal parts.
/// A point that `worth` lacks counts as 0.
std::vector<Candidate> by_plateau(std::vector<Candidate> leaders, const TuningSpace& space,
                                  const std::map<Candidate, double>& worth);

}  // namespace ibccsweep::tuning
