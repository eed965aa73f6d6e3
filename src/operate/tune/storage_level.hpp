#pragma once

#include <set>

#include "formats/qos_policy.hpp"

namespace ibccsweep::tuning {

/// How to give storage a service level and a virtual lane of its own.
struct StorageLevel {
  unsigned level = 0;
  Options options;     ///< all but the one that names the policy
  std::string policy;  ///< the site's own, with a rule for storage

  /// Keeps the site's QoS tables as far as it can. `taken` are the SLs that other traffic is known
  /// to use. Throws Error, with a whole sentence, if this fabric has no SL or lane to give.
  static StorageLevel plan(const ConfigFile& base, const std::string& site_policy,
                           const std::vector<Guid>& storage_ports, std::set<unsigned> taken);
};

}  // namespace ibccsweep::tuning
