#pragma once

#include <string>
#include <vector>

#include "formats/config_file.hpp"
#include "support/files.hpp"

namespace ibccsweep {

/// A file that OpenSM reads beside its config, such as a QoS or CC policy.
struct SideFile {
  /// The option that is to name it, or else the absolute path of the site's file that it replaces.
  std::string target;
  std::string text;

  [[nodiscard]] bool has_option() const { return !target.starts_with('/'); }
  /// What a copy is called: `qos_policy.conf` for the option `qos_policy_file`.
  [[nodiscard]] std::string name() const;

  bool operator==(const SideFile&) const = default;
};
using SideFiles = std::vector<SideFile>;

/// What the paths of the files that go beside a config start with: `tuned.` for `tuned.conf`, and
/// `opensm.conf.1.` for `opensm.conf.1`.
std::string stem_of_side_files(const Path& config);

/// Whether the option names a file that ibccsweep has written to go with a config.
bool names_rendered_file(const Option& option);

/// Digests what a policy or a similar file says. Its comments and blanks do not count.
std::string digest_of_side_file(std::string_view text);

/// As load_source, but it also refuses a file that has nothing but comments and blanks.
Source load_policy(const Path& path);

/// The file that OpenSM reads for this option, unless the option is unset or `(null)`. A relative
/// path is taken to start at the config's directory.
std::optional<Path> file_named_by(const ConfigFile& config, std::string_view option);

/// `changes`, and the options that lead OpenSM to each file at `prefix` and its name.
/// Throws InputError for a path that opensm.conf cannot hold.
Options with_files(Options changes, const SideFiles& files, const std::string& prefix);

}  // namespace ibccsweep
