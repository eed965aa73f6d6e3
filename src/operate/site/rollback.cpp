#include "fabric/restore/restore.hpp"
#include "operate/campaign_run.hpp"
#include "operate/site/config_change.hpp"
#include "operate/site/deploy.hpp"
#include "operate/site/site_change.hpp"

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
  list(gone, "Gone since the deploy, so these keep the deployed settings until they are rebooted");
  list(added, "New since the deploy, and given the settings of the old config");
  list(moved, "Given another LID or name since the deploy, and put back all the same");
  return lines;
}

/// Has the journal keep what someone has done to the files since the deploy. Returns a line for
/// each.
Strings keep_edits(Journal& journal, const Path& live_config) {
  Strings lines;
  LiveFile& config = journal.files->config;
  const LiveFile now = SiteFiles::read(live_config, {}).config;
  config.access = now.access;
  if (now.bytes != config.deployed && now.bytes != config.bytes) {
    config.bytes = journal.base_config = without_deploy(
        now.bytes.value_or(""), config.bytes.value_or(""), config.deployed.value_or(""));
    lines.push_back(
        fmt::format("Someone has edited {} since the deploy. Their other changes stay, and their "
                    "whole version is kept beside it.",
                    live_config.string()));
  }
  for (const auto& [target, file] : journal.files->others) {
    if (file.deployed && try_read_file(file.path).value_or(*file.deployed) != file.deployed) {
      lines.push_back(
          fmt::format("Someone has edited {} since the deploy. Their version is kept beside it.",
                      file.path.string()));
    }
  }
  return lines;
}

}  // namespace

std::string rollback(const Path& site_file, bool confirmed) {
  SiteChange change(site_file, "a rollback", SiteChange::Kind::rollback);
  const auto record = change.history().latest_journal();
  if (!record) {
    throw InputError("there is no deploy to {} on this host to roll back",
                     change.live_config().string());
  }
  Journal journal = Journal::load(*record);
  if (!journal.files) throw RestoreError("the journal {} is damaged", record->string());
  change.address(journal);
  journal.job_variable.clear();

  Strings remarks = keep_edits(journal, change.live_config());
  if (journal.reads_back) {
    std::ranges::copy(reconcile(journal.snapshot, change.site().subnet()),
                      std::back_inserter(remarks));
  }
  for (const std::string& standby : change.standbys()) {
    remarks.push_back(
        fmt::format("If the {} has the deployed config, give it the old one too.", standby));
  }
  const std::string notes = join(remarks, "\n") + (remarks.empty() ? "" : "\n");
  const std::string difference = changed_options(
      change.campaign().sweep.base, ConfigFile(make_source("the old config", journal.base_config)));
  ask_permission(
      fmt::format("--- {}\n+++ as before the deploy of {}\n{}{}This restarts OpenSM, and gives "
                  "every port what it held then.",
                  change.live_config().string(), journal.results.string(), difference, notes),
      confirmed);

  change.start_guardian();
  journal.save(*record);
  rename(*record, change.files().journal());  // from here on, it is a pending restore
  sync_directory(record->parent_path());
  change.history().note("rollback", journal.results,
                        Provenance::in(journal.files->config.deployed.value_or("")), difference);
  restore(change.files());
  return fmt::format("{}Rolled back the deploy of {}.{}\n", notes, journal.results.string(),
                     change.history().latest_journal() ? " An earlier one is still in force." : "");
}

}  // namespace ibccsweep
