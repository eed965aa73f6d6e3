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

/// `changes`, and the options that lead OpenSM to each file at `prefix` and its name.
/// Throws InputError for a path that opensm.conf cannot hold.
Options with_files(Options changes, const SideFiles& files, const std::string& prefix);

}  // namespace ibccsweep
