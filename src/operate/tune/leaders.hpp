#pragma once

#include <vector>

#include "operate/tune/stage.hpp"

namespace ibccsweep::tuning {

/// What a search has found of one candidate.
struct Tradeoff {
  Candidate candidate;
  double victim_factor = 1;
  double worst_loss = 0;  ///< a share

  /// The gain, less about a fifth of it for each percent of loss.
  [[nodiscard]] double appeal() const;
};

/// The dozen that are worth a closer look, the most appealing first.
///
/// Those with the greatest gains lose nearly all of `tolerance`, and may all fail on other hosts.
/// So the last places go to the best of those that lose two thirds of it at most.
std::vector<Candidate> choose_leaders(std::vector<Tradeoff> harmless, double tolerance);

}  // namespace ibccsweep::tuning
