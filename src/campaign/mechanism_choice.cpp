#include "campaign/mechanism_choice.hpp"

#include "cc/registry/registry.hpp"

namespace ibccsweep {

MechanismChoice choose_mechanism(const MechanismClues& clues) {
  const Mechanism* named = clues.named;
  const std::array witnesses{clues.of_binary, clues.of_base, clues.of_options,
                             named != nullptr ? named->dialect : &kUpstreamOpenSm};
  const Dialect* dialect = *std::ranges::find_if(witnesses, std::identity());
  if (named != nullptr) {
    // On the emulator, a stand-in sets what only the missing OpenSM could.
    return {named, dialect,
            named->dialect != dialect && !clues.sends_own_mads && !named->is_set_by_manager_only()};
  }
  const Mechanism& usual = usual_mechanism(clues.sends_own_mads ? kUpstreamOpenSm : *dialect);
  return {usual.has_policy_file() && clues.sweeps_own_files ? &mechanism_for_own_files() : &usual,
          dialect};
}

}  // namespace ibccsweep
