#pragma once

#include "campaign/definition.hpp"
#include "campaign/site.hpp"

namespace ibccsweep {

/// What it takes to go on with a results directory after a change to its campaign.
enum class Remedy : std::uint8_t {
  none_needed,    ///< The change does not affect what a trial measures.
  extend,         ///< The stored trials stay valid, and `run --extend` adds to them.
  reparse,        ///< The stored output stays valid, and `reparse` reads it in the new way.
  new_directory,  ///< The stored trials would not compare with new ones.
};

/// A key whose value differs between two definitions. It has no value in one that lacks it.
struct DefinitionChange {
  std::string key;
  std::optional<std::string> before;
  std::optional<std::string> now;

  /// `launcher` is that of the new definition's site, if it has one.
  [[nodiscard]] Remedy remedy(std::optional<LauncherKind> launcher = std::nullopt) const;
  /// Whether the key belongs to the site or its base file, and not to the campaign.
  [[nodiscard]] bool is_of_site() const {
    return key.starts_with("site.") || key.starts_with(kBasePrefix);
  }
};

/// Returns the changes that need a remedy, sorted by key.
std::vector<DefinitionChange> definition_changes(const Definition& before, const Definition& now);

}  // namespace ibccsweep
