#include "operate/site/deploy_history.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include "fabric/restore/fabric_lock.hpp"
#include "support/environment.hpp"
#include "support/hash.hpp"
#include "support/log.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kHistoryFile = "history.jsonl";

}  // namespace

DeployHistory::DeployHistory(const Path& live_config)
    : directory_(state_directory() / "deploys" / digest(canonical(live_config).native())) {}

Path DeployHistory::journal_of(std::size_t number) const {
  return directory_ / fmt::format("{}.rollback", number);
}

std::size_t DeployHistory::count_in_force() const {
  std::size_t count = 0;
  while (exists(journal_of(count + 1))) ++count;
  return count;
}

std::optional<Path> DeployHistory::latest_journal() const {
  const std::size_t count = count_in_force();
  return count > 0 ? std::optional(journal_of(count)) : std::nullopt;
}

void DeployHistory::commit(const Path& journal) const {
  create_directories(directory_);
  rename(journal, journal_of(count_in_force() + 1));
  sync_directory(directory_);
  sync_directory(journal.parent_path());
}

void DeployHistory::note(std::string_view action, const std::string& config,
                         const Provenance& provenance, const std::string& difference) const {
  const nlohmann::json entry{{"time", format_timestamp(std::chrono::system_clock::now())},
                             {"user", environment_value("SUDO_USER").value_or(user_name())},
                             {"action", action},
                             {"config", config},
                             {"results", provenance.results},
                             {"numbers", provenance.numbers},
                             {"difference", difference}};
  try {
    const Descriptor file = open_file(directory_ / kHistoryFile, O_WRONLY | O_CREAT | O_APPEND);
    write_all(file.get(),
              entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n',
              kHistoryFile);
    sync_file(file.get(), kHistoryFile);
  } catch (const Error& error) {
    log::warning("the history lacks this {}: {}", action, error.what());
  }
}

Table DeployHistory::entries() const {
  Table table{{"time", "user", "action", "config", "results", "numbers"}};
  const std::string text = try_read_file(directory_ / kHistoryFile).value_or("");
  for (const auto line : words(text, "\n")) {
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    if (!entry.is_object()) continue;  // cut short by a full disk
    auto& row = table.rows.emplace_back();
    for (const std::string& column : table.columns) {
      row.emplace_back(Value::word(entry.value(column, "")));
    }
  }
  return table;
}

}  // namespace ibccsweep
