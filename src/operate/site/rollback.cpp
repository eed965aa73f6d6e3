#include <ranges>

#include "fabric/restore/restore.hpp"
#include "operate/campaign_run.hpp"
#include "operate/site/deploy.hpp"
#include "operate/site/rollback_files.hpp"
#include "operate/site/site_change.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

/// Drops the ports that have gone, so that the restore does not wait for them. Returns what has
/// changed on the fabric since the snapshot, a line each.
Strings reconcile(FabricSnapshot& snapshot, const Subnet& subnet) {
  Strings added;
  Strings moved;
  std::set<Guid> present;
  for (const EndPort& port : subnet.ports) {
    present.insert(port.guid);
    const auto entry = snapshot.ports.find(port.guid);
    if (entry == snapshot.ports.end()) {
      added.push_back(port.name());
    } else if (std::exchange(entry->second.name, port.name()) != port.name()) {
      moved.push_back(port.name());
    }
  }
  Strings gone;
  for (const auto& [guid, entry] : snapshot.ports) {
    if (!present.contains(guid)) gone.push_back(entry.name);
  }
  std::erase_if(snapshot.ports, [&](const auto& entry) { return !present.contains(entry.first); });

  Strings lines;
  const auto list = [&](const Strings& ports, std::string_view what) {
    if (!ports.empty()) lines.push_back(fmt::format("{}: {}.", what, join_some(ports, 20)));
  };
  list(gone,
       "Gone since the deploy, so these ports keep the deployed settings until they are rebooted");
  list(added, "New since the deploy, so these ports get the settings of the old config");
  list(moved,
       "Given another LID or name since the deploy, but these ports are put back all the same");
  return lines;
}

/// The live config may be why a rollback is needed, so the keys are those of the plan's own.
void open_for(const RollbackPlan& plan, const Site& site, SiteChange& change) {
  change.open(
      {.site = site, .mechanism = plan.journal.mechanism, .sweep = {.base = plan.journal.base()}});
}

/// Also opens the site. A record of another port counts only if its subnet turns out to be ours, as
/// after an adapter was replaced.
const DeployRecord* find_latest_deploy(const std::vector<DeployRecord>& in_force, const Site& site,
                                       SiteChange& change) {
  for (const bool is_own_port : {true, false}) {
    for (const DeployRecord& record : in_force | std::views::reverse) {
      if ((record.journal.port.guid == change.port()) != is_own_port) continue;
      if (!is_own_port && !record.has_changed(change.live_config())) continue;
      open_for(RollbackPlan(record.journal, change.live_config(), in_force), site, change);
      if (record.is_of(change.site().subnet())) return &record;
    }
  }
  return nullptr;
}

Strings remarks_on_other_managers(const std::vector<DeployRecord>& in_force, SiteChange& change) {
  std::set<std::string> remarks;
  // The deployed config may be why OpenSM is down, and a rollback starts it.
  for (const Manager& standby : change.check_managers(true)) {
    if (standby.port.is_switch()) continue;
    remarks.insert(
        fmt::format("If the {} has the deployed config, give it the old one too.", standby.text()));
  }
  for (const DeployRecord& record : in_force) {
    if (record.is_of(change.site().subnet()) || !record.has_changed(change.live_config())) continue;
    remarks.insert(fmt::format(
        "The subnet behind the port {} shares this config, and keeps its deployed settings only "
        "until its OpenSM reads the file again. Roll that subnet back too.",
        format_guid(record.journal.port.guid)));
  }
  return {remarks.begin(), remarks.end()};
}

}  // namespace

std::string rollback(const Path& site_file, bool confirmed) {
  const Site site = load_deployable_site(site_file);
  SiteChange change(site, site_file, "a rollback");
  const auto in_force = deploys_in_force(change.port());
  const DeployRecord* record = find_latest_deploy(in_force, site, change);
  if (record == nullptr) {
    throw InputError(
        "there is no deploy from this host to the subnet behind the port {} to roll back",
        format_guid(change.port()));
  }
  RollbackPlan plan(record->journal, change.live_config(), in_force);
  Journal& journal = plan.journal;
  change.address(journal);
  if (journal.reads_back) {
    std::ranges::copy(reconcile(journal.snapshot, change.site().subnet()),
                      std::back_inserter(plan.remarks));
  }
  std::ranges::copy(remarks_on_other_managers(in_force, change), std::back_inserter(plan.remarks));
  const std::string notes = join(plan.remarks, "\n") + (plan.remarks.empty() ? "" : "\n");
  ask_permission(
      fmt::format("--- {}\n+++ as before the deploy of {}\n{}{}This restarts OpenSM, and gives "
                  "every port the settings that it had before that deploy.",
                  change.live_config().string(), journal.results.string(), plan.difference, notes),
      confirmed);

  change.start_guardian();
  create_directories(journal.files->config.path.parent_path());
  for (const auto& [target, file] : journal.files->others) {
    if (file.bytes) create_directories(file.path.parent_path());
  }
  journal.save(record->file);
  rename(record->file, change.files().journal());  // From here on, it is a pending restore.
  sync_directory(record->file.parent_path());
  change.history().note_rollback(journal, plan.difference);
  restore(change.files());
  const auto on_this_subnet = std::ranges::count_if(
      in_force, [&](const DeployRecord& each) { return each.is_of(change.site().subnet()); });
  return fmt::format("{}Rolled back the deploy of {}.{}\n", notes, journal.results.string(),
                     on_this_subnet > 1 ? " An earlier one is still in force." : "");
}

Table history_of(const Path& site_file) {
  const Site site = load_deployable_site(site_file);
  std::optional<Guid> port;
  try {
    port = local_port_of(site);
  } catch (const InputError& error) {
    log::warning("this lists the deploys to all subnets, because {}", error.what());
  }
  return history_of_deploys(port, site_file);
}

}  // namespace ibccsweep
