#include "cc/registry/registry.hpp"

#include <algorithm>

#include "cc/dcqcn/parts.hpp"
#include "cc/policy/mechanism.hpp"
#include "cc/standard/parts.hpp"

namespace ibccsweep {
namespace {

std::vector<const Mechanism*>& registered() {
  static std::vector<const Mechanism*> all{&standard::mechanism(), &dcqcn::mechanism(),
                                           &policy::mechanism()};
  return all;
}

}  // namespace

std::span<const Mechanism* const> mechanisms() { return registered(); }

void register_mechanism(const Mechanism& mechanism) {
  registered().push_back(&mechanism);
  for (const Parameter& parameter : mechanism.parameters) {
    add_cc_option(parameter.option, *mechanism.dialect);
  }
}

const Mechanism* mechanism_named(std::string_view name) {
  const auto found = std::ranges::find(registered(), name, &Mechanism::name);
  return found != registered().end() ? *found : nullptr;
}

const Mechanism& parse_mechanism(std::string_view what, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Mechanism* each : registered()) names.push_back(each->name);
  return *registered().at(parse_choice(what, name, names));
}

const Mechanism* mechanism_with(std::string_view parameter) {
  for (const Mechanism* each : registered()) {
    if (find_parameter(each->parameters, parameter)) return each;
  }
  return nullptr;
}

const Mechanism& usual_mechanism(const Dialect& dialect) {
  return **std::ranges::find(registered(), &dialect, &Mechanism::dialect);
}

const Mechanism& mechanism_set_by(const ConfigFile& config, const Mechanism& otherwise) {
  const auto claim = [&](const Mechanism* each) {
    const bool has_line = std::ranges::any_of(each->parameters, [&](const Parameter& parameter) {
      return config.find(parameter.option).has_value();
    });
    return std::tuple(each->dialect == config.dialect(), each->is_on(config), has_line);
  };
  // Of equal claims, the first one wins.
  return *(config.dialect() != nullptr ? std::ranges::max(registered(), {}, claim) : &otherwise);
}

const Mechanism& mechanism_for_own_files() { return policy::mechanism(); }

std::optional<ParameterRef> find_parameter(std::string_view name) {
  for (const Mechanism* each : registered()) {
    if (const auto found = find_parameter(each->parameters, name)) return found;
  }
  return std::nullopt;
}

std::string canonical_name(std::string_view key) {
  const std::string name = lower(key);
  auto ref = find_parameter(name);
  if (!ref && name.starts_with("opensm_cc_")) {
    ref = find_parameter(name.substr(kOptionPrefix.size()));
  }
  return ref ? ref->name() : name;
}

const Mechanism& mechanism_of_run(const Strings& parameters) {
  for (const std::string& name : parameters) {
    if (const Mechanism* owner = mechanism_with(name)) return *owner;
  }
  return mechanism_for_own_files();
}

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

void mark_cc_axes(std::vector<Axis>& axes) {
  for (Axis& axis : axes) axis.sets_cc = axis.sets_cc || find_parameter(axis.name);
}

}  // namespace ibccsweep
