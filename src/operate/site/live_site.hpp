#pragma once

#include <map>
#include <optional>
#include <string>

#include "campaign/campaign.hpp"
#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// The CC that an opensm.conf asks for. One that leaves CC alone counts as asking for none.
struct WantedCc {
  /// Reads the policy that it names, from beside it if it has been moved. Throws InputError.
  WantedCc(const ConfigFile& config, const Mechanism& otherwise);

  const Mechanism* mechanism;
  CcConfig cc;  ///< with every field, so that nothing of other settings stays on the ports
  bool is_on;
};

/// The text of the file that an option of `config` names: from beside the config if it has been
/// moved there.
std::string read_side_file(const ConfigFile::Entry& option);

/// Loads a site file. Throws InputError unless it is of real hardware, and its config can be read.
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
