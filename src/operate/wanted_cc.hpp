#pragma once

#include "cc/mechanism.hpp"

namespace ibccsweep {

/// The CC that an opensm.conf asks for. One that leaves CC alone counts as asking for none.
struct WantedCc {
  /// Reads the policy that OpenSM would, or else the one at `policy`. Throws InputError if that is
  /// needed, and is missing, empty or broken.
  WantedCc(const ConfigFile& config, const Mechanism& otherwise,
           std::optional<Path> policy = std::nullopt);

  const Mechanism* mechanism;
  CcConfig cc;  ///< with every field, so that nothing of other settings stays on the ports
  bool is_on;

  [[nodiscard]] ExpectedState expected() const { return cc.expected.value_or(ExpectedState()); }
};

}  // namespace ibccsweep
