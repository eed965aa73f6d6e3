#pragma once

#include "cc/mechanism.hpp"

// The mechanisms that there are. No other code names one.
namespace ibccsweep {

/// Those that come with ibccsweep, and then any that were registered.
std::span<const Mechanism* const> mechanisms();
/// For a program that brings a mechanism of its own. Only at its start.
void register_mechanism(const Mechanism& mechanism);

/// Null if there is none.
const Mechanism* mechanism_named(std::string_view name);
/// The one that has this parameter; null if none has.
const Mechanism* mechanism_with(std::string_view parameter);
/// The first that an OpenSM of `dialect` sets.
const Mechanism& usual_mechanism(Dialect dialect);

/// The mechanism that a run with these parameters had.
const Mechanism& mechanism_of_run(const Strings& parameters);

/// Marks the axes that are parameters of a mechanism as setting CC.
void mark_cc_axes(std::vector<Axis>& axes);

/// Among the parameters of all mechanisms.
std::optional<ParameterRef> find_parameter(std::string_view name);
/// The one spelling of a parameter's name, for any that a user may write.
std::string canonical_name(std::string_view key);

}  // namespace ibccsweep
