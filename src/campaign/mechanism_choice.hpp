#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep {

/// What a campaign and its site say about their CC. Each pointer is null where they do not say.
struct MechanismClues {
  const Mechanism* named = nullptr;    ///< by the key `mechanism`, or else by a parameter
  const Dialect* of_binary = nullptr;  ///< of the OpenSM that the site names
  const Dialect* of_base = nullptr;
  const Dialect* of_options = nullptr;  ///< if the campaign sets an option that only it has
  bool sends_own_mads = false;          ///< as under `apply: direct`
  bool sweeps_own_files = false;
};

struct MechanismChoice {
  const Mechanism* mechanism;
  const Dialect* dialect;  ///< of the site's OpenSM
  /// Whether that OpenSM would ignore the mechanism's settings, and nothing else would send them.
  bool is_ignored = false;
};

/// A mechanism that is named is always taken. Otherwise the site's OpenSM decides.
MechanismChoice choose_mechanism(const MechanismClues& clues);

}  // namespace ibccsweep
