#pragma once

#include "cc/mechanism.hpp"

// The mechanisms that there are. No other code names one.
namespace ibccsweep {

/// Those that come with ibccsweep, and then any that were registered.
std::span<const Mechanism* const> mechanisms();
/// A program that brings a mechanism of its own calls this, and only at its start.
void register_mechanism(const Mechanism& mechanism);

/// Null if there is none.
const Mechanism* mechanism_named(std::string_view name);
/// Throws InputError, which names `what`, if there is none.
const Mechanism& parse_mechanism(std::string_view what, std::string_view name);
/// The one that has this parameter; null if none has.
const Mechanism* mechanism_with(std::string_view parameter);
/// The mechanism to assume where nothing but the OpenSM is known.
const Mechanism& usual_mechanism(const Dialect& dialect);
/// The mechanism that `config` turns on, or else has lines for. It is `otherwise` if the config
/// does not even tell which OpenSM it is for.
const Mechanism& mechanism_set_by(const ConfigFile& config, const Mechanism& otherwise);
/// The mechanism of a campaign that has no CC parameters, and sweeps files of the admin's own.
const Mechanism& mechanism_for_own_files();

/// The mechanism that a run with these parameters had.
const Mechanism& mechanism_of_run(const Strings& parameters);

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
  const Mechanism* mechanism = nullptr;
  const Dialect* dialect = nullptr;  ///< of the site's OpenSM
  /// Whether that OpenSM would ignore the mechanism's settings, and nothing else would send them.
  bool is_ignored = false;
};

/// A mechanism that is named is always taken. Otherwise the site's OpenSM decides.
MechanismChoice choose_mechanism(const MechanismClues& clues);

/// Marks the axes that are parameters of a mechanism as setting CC.
void mark_cc_axes(std::vector<Axis>& axes);

/// Among the parameters of all mechanisms.
std::optional<ParameterRef> find_parameter(std::string_view name);
/// The one spelling of a parameter's name, for any that a user may write.
std::string canonical_name(std::string_view key);

}  // namespace ibccsweep
