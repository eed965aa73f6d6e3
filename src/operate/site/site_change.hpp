#pragma once

#include "fabric/restore/guardian.hpp"
#include "fabric/restore/journal.hpp"
#include "operate/site/deploy_history.hpp"
#include "operate/site/live_site.hpp"

namespace ibccsweep {

/// What a deploy and a rollback both need: the fabric's lock, the site as it is under that lock,
/// and a guardian.
class SiteChange {
 public:
  enum class Kind : std::uint8_t { deploy, rollback };

  /// First finishes any restore that is pending. Throws InputError if the site is not fit.
  /// `purpose` is shown to whoever finds the fabric locked. `mechanism` replaces the one that the
  /// site's files call for.
  SiteChange(const Path& site_file, const std::string& purpose, Kind kind,
             const Mechanism* mechanism = nullptr);

  [[nodiscard]] const Campaign& campaign() const { return campaign_; }
  [[nodiscard]] const Path& live_config() const { return live_config_; }
  [[nodiscard]] LiveSite& site() { return site_; }
  [[nodiscard]] const StateFiles& files() const { return files_; }
  [[nodiscard]] const DeployHistory& history() const { return history_; }
  [[nodiscard]] JobRegistry& jobs() { return jobs_; }

  /// For the user to read before agreeing: the subnet managers that stand by.
  [[nodiscard]] const Strings& standbys() const { return standbys_; }

  /// Enters our port and the site's commands, as they are today.
  void address(Journal& journal) const;

  /// From now on, if we are killed, whatever journal is pending gets restored.
  void start_guardian();

 private:
  StateFiles files_;
  FabricLock lock_;
  Campaign campaign_;
  Path live_config_;
  LiveSite site_;
  DeployHistory history_;
  Strings standbys_;
  JobRegistry jobs_;
  CleanupNote note_{std::nullopt};
  std::optional<Guardian> guardian_;
};

/// Loads the site. Throws InputError unless it has an OpenSM and a config of its own.
Campaign load_deployable_site(const Path& site_file, const Mechanism* mechanism = nullptr);

}  // namespace ibccsweep
