#include "fabric/opensm/managed.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "support/log.hpp"
#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr const char* kConfig = "opensm.conf";
constexpr const char* kLog = "opensm.log";
constexpr const char* kOutput = "opensm.out";

/// These options keep OpenSM in the foreground, on our port, and out of the system's directories.
Options reserved_options(const ManagedOpenSm::Setup& setup) {
  return {{"guid", setup.port_guid},
          {"daemon", "FALSE"},
          {"console", "off"},
          {"sm_inactive", "FALSE"},
          {"log_file", setup.directory / kLog},
          {"accum_log_file", "FALSE"},
          {"force_log_flush", "TRUE"},
          {"dump_files_dir", setup.directory}};
}

}  // namespace

ManagedOpenSm::ManagedOpenSm(Setup setup, ConfigFile base)
    : setup_(std::move(setup)), base_(std::move(base)) {
  remove_all(setup_.directory);
  create_directory(setup_.directory);
  permissions(setup_.directory, std::filesystem::perms::owner_all);  // OpenSM prints its keys
  setup_.environment["OSM_CACHE_DIR"] = setup_.environment["OSM_TMP_DIR"] = setup_.directory;
}

ManagedOpenSm::~ManagedOpenSm() {
  stop();
  discard(setup_.directory);
}

bool ManagedOpenSm::reserves(std::string_view option) {
  return std::ranges::count(reserved_options({}), option, &Option::key) > 0;
}

void ManagedOpenSm::install(const Options& changes, const SideFiles& files) {
  const auto put = [&](const std::string& name, std::string_view text) {
    write_file(setup_.directory / "draft", text, 0600);
    rename(setup_.directory / "draft", setup_.directory / name);
  };
  for (const SideFile& file : files) put(file.name(), file.text);
  Options options = with_files(reserved_options(setup_), files, setup_.directory / "");
  // A production file's plugins would report the emulated fabric to the site's monitoring.
  if (setup_.emulated) {
    options.insert(options.end(),
                   {{"event_plugin_name", "(null)"}, {"event_db_dump_file", "(null)"}});
  }
  options.insert(options.begin(), changes.begin(), changes.end());

  put(kConfig, base_.with(options));
}

void ManagedOpenSm::restart(const std::function<void()>& /*meanwhile*/) {
  stop();
  const Descriptor output =
      open_file(setup_.directory / kOutput, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  process_.emplace(Command{.arguments = {setup_.binary, "--config", setup_.directory / kConfig},
                           .environment = setup_.environment,
                           .directory = setup_.directory,
                           .output = output.get(),
                           .errors = output.get(),
                           .death_signal = SIGKILL});
  log::debug("started OpenSM as process {}", process_->id());
}

void ManagedOpenSm::reload() {
  check();
  if (process_) process_->signal(SIGHUP);
}

void ManagedOpenSm::stop() {
  if (process_) process_->stop(3s);
  process_.reset();
}

void ManagedOpenSm::check() const {
  const auto status = process_ ? process_->status() : std::nullopt;
  if (!status) return;
  std::string said;
  const std::string output =
      base_.redactor()(try_read_file(setup_.directory / kOutput).value_or(""));
  for (const auto line : words(output, "\n")) {
    if (lower(line).find("error") != std::string::npos) said = ": " + last_line(line);
  }
  throw Error("OpenSM {}{}", status->text(), said);
}

std::string ManagedOpenSm::log_tail() const {
  constexpr std::size_t kMost = 65536;
  std::string log = try_read_file(setup_.directory / kLog).value_or("");
  if (log.size() > kMost) log.erase(0, log.find('\n', log.size() - kMost) + 1);
  return base_.redactor()(log);
}

std::optional<std::string> ManagedOpenSm::routing_engine() const {
  static const Pattern routed(R"((\S+) tables configured on all switches)");
  const std::string log = try_read_file(setup_.directory / kLog).value_or("");
  const auto found = routed.search_last(log);
  return found ? std::optional(std::string(found->at(1))) : std::nullopt;
}

}  // namespace ibccsweep
