#pragma once

#include <set>

#include "formats/config_file.hpp"
#include "support/files.hpp"
#include "topology/topology.hpp"

namespace ibccsweep {

inline constexpr const char* kQosPolicyOption = "qos_policy_file";

/// The block of a QoS policy by which `tune` gives all paths to and from storage one SL.
struct StorageRule {
  unsigned level = 0;
  std::vector<Guid> ports;

  /// Returns nothing unless the policy has such a block.
  static std::optional<StorageRule> in(std::string_view policy);

  /// Puts the block first, since OpenSM goes by the first rule of `qos-ulps` that matches.
  [[nodiscard]] std::string added_to(std::string_view policy) const;

  bool operator==(const StorageRule&) const = default;
};

/// The QoS policy that OpenSM reads under `config`. There is none while `qos` is off.
std::optional<Path> qos_policy_of(const ConfigFile& config);

/// The SLs that a QoS policy gives to any path.
std::set<unsigned> levels_named_in(std::string_view policy);

}  // namespace ibccsweep
