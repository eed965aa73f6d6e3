#include "operate/site/deploy_history.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <set>

#include "fabric/restore/fabric_lock.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/number.hpp"

namespace ibccsweep {
namespace {

using LogEntry = nlohmann::json;

constexpr const char* kHistoryFile = "history.jsonl";
constexpr const char* kRecordExtension = ".rollback";

Path deploys_directory() { return state_directory() / "deploys"; }

/// Finds the files with this ending in the folders of all ports, in the order of their names.
std::set<Path> stored_files(std::string_view ending) {
  std::set<Path> found;
  if (!exists(deploys_directory())) return found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(deploys_directory())) {
    if (entry.path().native().ends_with(ending)) found.insert(entry.path());
  }
  return found;
}

std::uint64_t number_of(const Path& record) {
  return to_unsigned(record.stem().native()).value_or(0);
}

std::vector<LogEntry> log_entries() {
  std::vector<LogEntry> entries;
  for (const Path& file : stored_files(kHistoryFile)) {
    const std::string text = read_file(file);
    for (const auto line : words(text, "\n")) {
      auto entry = LogEntry::parse(line, nullptr, false);
      if (entry.is_object()) entries.push_back(std::move(entry));  // A full disk cuts lines short.
    }
  }
  std::ranges::stable_sort(
      entries, {}, [](const LogEntry& entry) { return parse_timestamp(entry.value("time", "")); });
  return entries;
}

std::uint64_t id_of(const LogEntry& entry) { return entry.value("id", std::uint64_t{0}); }

void append_entry(LogEntry entry, Guid port, const Path& site_file, const Path& directory) {
  entry.update({{"time", format_timestamp(std::chrono::system_clock::now())},
                {"user", environment_value("SUDO_USER").value_or(user_name())},
                {"port", format_guid(port)},
                {"site", site_file.string()}});
  create_directories(directory);
  const Descriptor file = open_file(directory / kHistoryFile, O_WRONLY | O_CREAT | O_APPEND);
  write_all(file.get(), entry.dump(-1, ' ', false, LogEntry::error_handler_t::replace) + '\n',
            kHistoryFile);
  sync_file(file.get(), kHistoryFile);
}

/// The log has a deploy from its start. Whether it became final shows in what else is stored.
std::map<std::uint64_t, std::string> actions_by_id(std::span<const LogEntry> entries) {
  std::map<std::uint64_t, std::string> actions;
  for (const StateFiles& pending : StateFiles::pending(state_directory())) {
    actions[Journal::load(pending.journal()).deploy.id] = "unfinished deploy";
  }
  for (const DeployRecord& record : deploys_in_force(Guid{})) {
    actions[record.journal.deploy.id] = "deploy";
  }
  for (const LogEntry& entry : entries) {
    if (entry.value("action", "") == "rollback") actions[id_of(entry)] = "deploy";
  }
  actions[0] = "deploy";
  return actions;
}

}  // namespace

bool DeployRecord::is_of(const Subnet& subnet) const {
  return std::ranges::any_of(subnet.ports, [&](const EndPort& port) {
    // An adapter may have been moved to another subnet, which a switch hardly is.
    return port.guid == journal.port.guid ||
           (port.is_switch() && (journal.snapshot.ports.contains(port.guid) ||
                                 contains(journal.deploy.landmarks, port.guid)));
  });
}

bool DeployRecord::has_changed(const Path& config) const {
  return is_same_place(journal.files->config.path, config) ||
         (!journal.config_path.empty() && is_same_place(journal.config_path, config));
}

std::vector<DeployRecord> deploys_in_force(Guid own_port) {
  std::vector<DeployRecord> records;
  for (const Path& file : stored_files(kRecordExtension)) {
    try {
      Journal journal = Journal::load(file);
      if (!journal.files) throw RestoreError("the journal {} is damaged", file.string());
      records.push_back({file, std::move(journal)});
    } catch (const RestoreError& error) {
      const std::string folder = file.parent_path().filename();
      if (!folder.starts_with("0x") || folder == format_guid(own_port)) {
        throw InputError(
            "{}; to go on without a way to roll that deploy back, move the file out of {}",
            error.what(), deploys_directory().string());
      }
      log::warning("{}", error.what());
    }
  }
  std::ranges::stable_sort(records, {}, [](const DeployRecord& record) {
    return std::tuple(record.journal.deploy.id, number_of(record.file),
                      last_write_time(record.file));
  });
  return records;
}

DeployHistory::DeployHistory(Guid port, const Path& site_file, Path live_config)
    : port_(port),
      site_file_(absolute(site_file).lexically_normal()),
      live_config_(std::move(live_config)),
      directory_(deploys_directory() / format_guid(port)) {}

std::uint64_t DeployHistory::note_deploy(const Path& config, const std::string& results,
                                         const std::string& numbers,
                                         const std::string& difference) const {
  // The time keeps the ids of two subnets apart, and the maximum keeps them rising if it is set
  // back.
  std::uint64_t id =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  for (const LogEntry& entry : log_entries()) id = std::max(id, id_of(entry) + 1);
  append_entry({{"action", "deploy"},
                {"id", id},
                {"config", config.string()},
                {"results", results},
                {"numbers", numbers},
                {"difference", difference}},
               port_, site_file_, directory_);
  return id;
}

void DeployHistory::note_rollback(const Journal& undone, const std::string& difference) const {
  try {
    LogEntry entry{{"config", undone.results.string()}};
    for (LogEntry& earlier : log_entries()) {
      if (id_of(earlier) == undone.deploy.id && earlier.value("config", "") == undone.results) {
        entry = std::move(earlier);
      }
    }
    entry.update({{"action", "rollback"},
                  {"live_config", live_config_.string()},
                  {"id", undone.deploy.id},
                  {"difference", difference}});
    append_entry(std::move(entry), port_, site_file_, directory_);
  } catch (const Error& error) {  // A full disk must not stop a rollback.
    log::warning("this rollback could not be added to the history: {}", error.what());
  }
}

bool DeployHistory::has_other_rollback_since(std::uint64_t id) const {
  bool has_rollback = false;
  for (const LogEntry& entry : log_entries()) {
    if (entry.value("action", "") == "deploy" && id_of(entry) == id) has_rollback = false;
    has_rollback =
        has_rollback || (entry.contains("live_config") && entry.at("port") != format_guid(port_) &&
                         is_same_place(entry.value("live_config", ""), live_config_));
  }
  return has_rollback;
}

Path DeployHistory::commit(const Path& journal) const {
  std::uint64_t last = 0;
  for (const Path& file : stored_files(kRecordExtension)) {
    if (file.parent_path() == directory_) last = std::max(last, number_of(file));
  }
  Path record = directory_ / fmt::format("{}{}", last + 1, kRecordExtension);
  rename(journal, record);
  sync_directory(directory_);
  sync_directory(journal.parent_path());
  return record;
}

Path DeployHistory::guardian_log() const {
  create_directories(directory_);
  return directory_ / "guardian.log";
}

Table history_of_deploys(std::optional<Guid> port, const Path& site_file) {
  Table table{{"time", "user", "action", "config", "results", "numbers"}};
  std::vector<LogEntry> entries = log_entries();
  const auto actions = actions_by_id(entries);
  for (LogEntry& entry : entries) {
    if (port && entry.value("port", format_guid(*port)) != format_guid(*port) &&
        !is_same_place(entry.value("site", ""), site_file)) {
      continue;
    }
    if (entry.value("action", "") == "deploy") {
      entry["action"] = find_in(actions, id_of(entry)).value_or("undone deploy");
    }
    auto& row = table.rows.emplace_back();
    for (const std::string& column : table.columns) {
      row.emplace_back(Value::word(entry.value(column, "")));
    }
  }
  return table;
}

}  // namespace ibccsweep
