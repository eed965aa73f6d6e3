#pragma once

#include <functional>
#include <map>
#include <string>

#include "formats/config_file.hpp"

namespace ibccsweep {

/// Where a config of `best` or `tune` came from, and what it held then. It stands in comments of
/// that file, so that `deploy` can tell whether it still is what was judged.
struct Provenance {
  std::string results;  ///< the directory
  std::string numbers;  ///< `measured`, `simulated` or `rehearsed`
  std::string base;     ///< `digest_of_base` of the file that it was made from
  /// Files of the site's that are to be replaced, and the names of their new versions beside the
  /// config.
  std::map<std::string, std::string> files;
  /// By SideFile::target, the `digest_of_side_file` of each file that was judged with the config.
  std::map<std::string, std::string> judged;
  /// The same for the site's own file that each of those takes the place of. A missing file counts
  /// as an empty one. Without a base file, nothing is known of the site's.
  std::map<std::string, std::string> replaced;
  std::string options;  ///< `digest_of_options` of the config itself
  /// Whether the config has the comment that precedes its CC options, and not the last one.
  bool is_cut_off = false;

  /// All empty for a config that has none.
  static Provenance in(std::string_view config);
  static std::string removed_from(std::string_view config);

  /// `config`, with these comments in place of any earlier ones. It sets `options` itself.
  [[nodiscard]] std::string added_to(std::string_view config) const;
};

/// Digests the options that are neither secret keys nor about CC.
std::string digest_of_base(const ConfigFile& config);
/// Digests what the options mean, except for those that `is_left_out` picks.
std::string digest_of_meanings(const ConfigFile& config,
                               const std::function<bool(const Option&)>& is_left_out);

/// Digests what all options mean, except for the secret keys and the paths of the config's own side
/// files.
std::string digest_of_options(const ConfigFile& config);

}  // namespace ibccsweep
