#pragma once

#include "fabric/mad/managers.hpp"
#include "fabric/restore/guardian.hpp"
#include "fabric/restore/journal.hpp"
#include "operate/site/deploy_history.hpp"
#include "operate/site/live_site.hpp"

namespace ibccsweep {

/// What a deploy and a rollback both need: the fabric's lock, the site as it is under that lock,
/// and a guardian.
class SiteChange {
 public:
  /// First finishes any restore that is pending. `purpose` is shown to whoever finds the fabric
  /// locked.
  SiteChange(const Site& site, const Path& site_file, const std::string& purpose);

  /// Discovers the subnet, with the keys of that campaign's base file.
  void open(Campaign campaign);
  /// Throws InputError unless the site's commands are sound, and its OpenSM is the master. If
  /// `may_be_down`, a subnet with no manager at all will do. Returns the managers that stand by.
  [[nodiscard]] std::vector<Manager> check_managers(bool may_be_down) const;

  [[nodiscard]] const Campaign& campaign() const { return campaign_; }
  [[nodiscard]] const Path& live_config() const { return live_config_; }
  [[nodiscard]] Guid port() const { return port_; }
  [[nodiscard]] LiveSite& site() { return *site_; }
  [[nodiscard]] const StateFiles& files() const { return files_; }
  [[nodiscard]] const DeployHistory& history() const { return history_; }
  [[nodiscard]] JobRegistry& jobs() { return jobs_; }

  /// Enters our port and the site's commands, as they are today.
  void address(Journal& journal) const;
  /// From now on, if we are killed, whatever journal is pending gets restored.
  void start_guardian();

 private:
  Guid port_;
  StateFiles files_;
  FabricLock lock_;
  Path live_config_;
  DeployHistory history_;
  Campaign campaign_;
  std::optional<LiveSite> site_;
  JobRegistry jobs_;
  CleanupNote note_{std::nullopt};
  std::optional<Guardian> guardian_;
};

/// Reads none of OpenSM's files. Throws InputError unless the site has an OpenSM and a config of
/// its own.
Site load_deployable_site(const Path& site_file);

/// The GUID of the port through which the site's fabric is reached. Throws InputError.
Guid local_port_of(const Site& site);

}  // namespace ibccsweep
