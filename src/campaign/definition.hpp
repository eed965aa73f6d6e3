#pragma once

#include <map>

#include "formats/config_file.hpp"
#include "formats/side_file.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// Everything that decides what a trial measures, by dotted key, such as
/// `workloads.seen.timeout`. Comments, layout and the places of files do not show in it.
using Definition = std::map<std::string, std::string>;

/// The key of a template in a Definition is this prefix followed by the template's target.
inline constexpr std::string_view kTemplatePrefix = "site.template for ";

/// The templates of `definition`, filled in.
SideFiles render_files(const Definition& definition, const Values& parameters);

/// The key that holds Basis::policy.
inline constexpr const char* kBasePolicyKey = "base policy";

/// The key of an option of the base file is this prefix followed by the option's name.
inline constexpr std::string_view kBasePrefix = "base file.";

/// The base file's part of a Definition: all options except the secret keys and those of CC.
Definition base_definition(const ConfigFile& base);

}  // namespace ibccsweep
