#pragma once

#include "campaign/campaign.hpp"
#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// Throws InputError unless the site is of real hardware.
void require_hardware(const Site& site);

/// Loads a site file, and logs the warnings on its config. Throws InputError unless it is of real
/// hardware, and its config can be read.
Campaign load_hardware_site(const Path& file, const Mechanism* mechanism = nullptr);

/// A site's fabric, as it is now. Finding that out changes nothing.
class LiveSite {
 public:
  /// `campaign` must outlive it.
  explicit LiveSite(const Campaign& campaign);

  /// Walks the subnet again.
  void update() { (void)roles_.update(discover(port_)); }

  [[nodiscard]] const MadPort& port() const { return port_; }
  [[nodiscard]] const PortRoles& roles() const { return roles_; }
  [[nodiscard]] const Subnet& subnet() const { return roles_.subnet(); }

  /// Throws InputError if no subnet manager has given its ports LIDs and routes.
  void require_routed() const;

  /// By node: its name in OpenSM's node name map; or a managed switch's own name; or its
  /// description, with its GUID if others have the same.
  [[nodiscard]] Strings node_names() const;

 private:
  const Campaign& campaign_;
  MadPort port_;
  PortRoles roles_;
};

}  // namespace ibccsweep
