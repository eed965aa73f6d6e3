#pragma once

#include <vector>

#include "operate/scenario_campaign.hpp"

namespace ibccsweep::tuning {

/// What a search has found of one candidate.
struct Tradeoff {
  Candidate candidate;
  double victim_factor = 1;
  double worst_loss = 0;  ///< a share

  /// A candidate's score is its victims' gain, which falls by about a fifth for each percent that
  /// it loses in its worst scenario.
  [[nodiscard]] double gain_less_loss() const;
};

/// Chooses up to twelve candidates for a closer look, and puts the highest score first.
///
/// Those with the greatest gains lose nearly all of `tolerance`, and may all fail on other hosts.
/// So the last places go to the best of those that lose two thirds of it at most.
std::vector<Candidate> choose_leaders(std::vector<Tradeoff> harmless, double tolerance);

/// The candidate, and each point that is one step from it on an axis of more than two values.
std::vector<Candidate> surroundings(const Candidate& candidate, const TuningSpace& space);

/// Orders the leaders by their own `worth` and that of their surroundings, in equal parts. A point
/// that `worth` lacks counts as 0. A real fabric is not quite the model, so a winner that is one
/// step from a cliff might fall off it.
std::vector<Candidate> by_plateau(std::vector<Candidate> leaders, const TuningSpace& space,
                                  const std::map<Candidate, double>& worth);

}  // namespace ibccsweep::tuning
