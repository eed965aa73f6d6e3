#pragma once

#include <map>

#include "formats/config_file.hpp"
#include "formats/side_file.hpp"
#include "support/value.hpp"

namespace ibccsweep {

/// Everything that decides what a trial measures, by dotted key, such as
/// `workloads.seen.timeout`. Comments, layout and the places of files do not show in it.
using Definition = std::map<std::string, std::string>;

/// Keys of a Definition that hold a template start so, and go on with its target.
inline constexpr std::string_view kTemplatePrefix = "site.template for ";

/// The templates of `definition`, filled in.
SideFiles render_files(const Definition& definition, const Values& parameters);

/// The key that holds Basis::policy.
inline constexpr const char* kBasePolicyKey = "base policy";

/// Keys that hold an option of the base file start so.
inline constexpr std::string_view kBasePrefix = "base file.";

/// The part of a Definition that comes from the base file: all options but the keys and those of
/// CC.
Definition base_definition(const ConfigFile& base);

}  // namespace ibccsweep
