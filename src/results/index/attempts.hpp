#pragma once

#include "results/index/results.hpp"

namespace ibccsweep {

/// Where a trial stands among the attempts at its slot.
struct Attempt {
  bool is_last = false;
  bool is_first_to_run = false;  ///< see Trial::ran
};

/// One for each of `results.trials`, in their order.
std::vector<Attempt> attempts_of(const Results& results);

/// The last attempt at each slot, in the order of running.
std::vector<const Trial*> current_trials(const Results& results);

}  // namespace ibccsweep
