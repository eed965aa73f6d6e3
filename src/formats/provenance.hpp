#pragma once

#include <map>
#include <string>

#include "formats/config_file.hpp"

namespace ibccsweep {

/// Where a config of `best` or `tune` came from. It stands in comments at the file's end, for
/// `deploy`.
struct Provenance {
  std::string results;  ///< the directory
  std::string numbers;  ///< `measured`, `simulated` or `rehearsed`
  std::string base;     ///< `digest_of_base` of the file that it was made from
  /// Files of the site's that are to be replaced, and the names of their new versions beside the
  /// config.
  std::map<std::string, std::string> files;

  /// All empty for a config that has none.
  static Provenance in(std::string_view config);

  /// `config`, with these comments in place of any earlier ones.
  [[nodiscard]] std::string added_to(std::string_view config) const;
};

/// Whether it turns CC on or off, or holds or names CC settings, in either dialect.
bool is_about_cc(std::string_view key);

/// Of the options that are neither keys nor about CC.
std::string digest_of_base(const ConfigFile& config);

}  // namespace ibccsweep
