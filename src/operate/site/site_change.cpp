#include "operate/site/site_change.hpp"

#include "fabric/restore/restore.hpp"
#include "sweep/checks/site_checks.hpp"

namespace ibccsweep {
namespace {

StateFiles state_files_of(const Campaign& campaign) {
  const Site& site = campaign.required_site();
  require(check_rehearsal(site));
  return {state_directory(),
          MadPort(local_attachment(site.fabric.device, site.fabric.port)).local().guid};
}

/// Until a pending restore is done, the config may be a killed run's.
Campaign load_after_restore(const StateFiles& files, const Path& site_file,
                            const Mechanism* mechanism) {
  restore(files);
  return load_deployable_site(site_file, mechanism);
}

}  // namespace

Campaign load_deployable_site(const Path& site_file, const Mechanism* mechanism) {
  Campaign campaign = load_hardware_site(site_file, mechanism);
  if (campaign.required_site().subnet_manager.control != Control::commands) {
    throw InputError(
        "deploy and rollback need a site with control: commands, which names the live opensm.conf "
        "and how to restart OpenSM");
  }
  return campaign;
}

SiteChange::SiteChange(const Path& site_file, const std::string& purpose, Kind kind,
                       const Mechanism* mechanism)
    : files_(state_files_of(load_deployable_site(site_file))),
      lock_(files_, purpose),
      campaign_(load_after_restore(files_, site_file, mechanism)),
      live_config_(absolute(campaign_.sweep.base_path.value_or("")).lexically_normal()),
      site_(campaign_),
      history_(live_config_) {
  Site keys = campaign_.required_site();
  keys.subnet_manager.apply = ApplyMethod::restart;  // whichever way its trials are applied
  require(check_commands(keys, site_.port().local()));
  const auto managers = find_managers(site_.port(), site_.subnet());
  // The deployed config may be why OpenSM is down, and a rollback starts it.
  if (kind == Kind::rollback && managers.empty()) return;
  Findings findings = check_managers(keys, site_.port().local(), managers);
  std::erase_if(findings, [](const Finding& finding) { return finding.check == "standby"; });
  require(findings);
  for (const Manager& manager : managers) {
    if (manager.state != ManagerState::master && manager.state != ManagerState::inactive) {
      standbys_.push_back(manager.text());
    }
  }
}

void SiteChange::address(Journal& journal) const {
  const Site::SubnetManager& manager = campaign_.required_site().subnet_manager;
  journal.port = site_.port().local();
  journal.timeout = manager.timeout;
  journal.commands = commands_of(manager, journal.port);
}

void SiteChange::start_guardian() {
  create_directories(history_.guardian_log().parent_path());
  guardian_.emplace(jobs_, note_, history_.guardian_log(),
                    Guardian::RestoreDuty{files_, lock_.descriptor()});
}

}  // namespace ibccsweep
