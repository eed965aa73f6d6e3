#include "operate/site/site_change.hpp"

#include "campaign/yaml/loader.hpp"
#include "fabric/restore/restore.hpp"
#include "sweep/checks/site_checks.hpp"

namespace ibccsweep {

Site load_deployable_site(const Path& site_file) {
  Site site = load_site(site_file);
  require_hardware(site);
  if (site.subnet_manager.control != Control::commands) {
    throw InputError(
        "deploy and rollback need a site with control: commands, which names the live opensm.conf "
        "and how to restart OpenSM");
  }
  require(check_rehearsal(site));
  return site;
}

Guid local_port_of(const Site& site) {
  return MadPort(local_attachment(site.fabric.device, site.fabric.port)).local().guid;
}

SiteChange::SiteChange(const Site& site, const Path& site_file, const std::string& purpose)
    : port_(local_port_of(site)),
      files_(state_directory(), port_),
      lock_(files_, purpose),
      live_config_(absolute(site.subnet_manager.base_config.value_or("")).lexically_normal()),
      history_(port_, site_file, live_config_) {
  restore(files_);
}

void SiteChange::open(Campaign campaign) {
  site_.reset();
  campaign_ = std::move(campaign);
  site_.emplace(campaign_);
}

std::vector<Manager> SiteChange::check_managers(bool may_be_down) const {
  Site keys = campaign_.required_site();
  keys.subnet_manager.apply = ApplyMethod::restart;  // whichever way its trials are applied
  require(check_commands(keys, site_->port().local()));
  auto managers = find_managers(site_->port(), site_->subnet());
  if (may_be_down && managers.empty()) return managers;
  Findings findings = ibccsweep::check_managers(keys, site_->port().local(), managers);
  std::erase_if(findings, [](const Finding& finding) { return finding.check == "standby"; });
  require(findings);
  std::erase_if(managers, [](const Manager& manager) {
    return manager.state == ManagerState::master || manager.state == ManagerState::inactive;
  });
  return managers;
}

void SiteChange::address(Journal& journal) const {
  const Site::SubnetManager& manager = campaign_.required_site().subnet_manager;
  journal.port = site_->port().local();
  journal.timeout = manager.timeout;
  journal.commands = commands_of(manager, journal.port);
}

void SiteChange::start_guardian() {
  guardian_.emplace(jobs_, note_, history_.guardian_log(),
                    Guardian::RestoreDuty{files_, lock_.descriptor()});
}

}  // namespace ibccsweep
