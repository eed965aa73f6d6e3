#include "restore/restore.hpp"

#include <algorithm>
#include <set>

#include "fabric/managers.hpp"
#include "opensm/cc_options.hpp"
#include "opensm/managed.hpp"
#include "restore/journal.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// How long a port that is missing or deaf gets to come back.
constexpr Seconds kStragglerPatience = 2s;

/// The order matters. OpenSM remembers options that have left its file, and sends them again after
/// a link flap. So the files go back first, then it restarts and sweeps, and only then do the
/// ports get their own settings.
class Restoration {
 public:
  explicit Restoration(const StateFiles& files)
      : files_(files),
        journal_(Journal::load(files.journal())),
        base_(make_source("the base file", journal_.base_config)) {}

  void run() {
    attempt("open the port", [&] { open_port(); });
    if (journal_.config)
      attempt("put the subnet manager back on its own config",
              [&] { reinstate_site(*journal_.config); });
    // Settings that an unrestarted OpenSM will overwrite again still have to be sent once more.
    const bool manager_is_back = problems_.empty();
    if (port_ && journal_.opensm) route_with_own_manager(*port_, *journal_.opensm);
    if (port_) attempt("write the ports", [&] { put_ports_back(*port_); });
    own_manager_.reset();

    if (problems_.empty()) {
      remove(files_.journal());
      sync_directory(files_.journal().parent_path());
      log::info("restored and verified {}{}", counted(restored_.size(), "port"),
                journal_.config ? " and " + journal_.config->path.string() : "");
      return;
    }
    if (manager_is_back) attempt("update the journal", [&] { keep_only_stragglers(); });
    throw RestoreError(
        "could not restore everything:\n  {}\nMend that and run `ibccsweep restore`, or give it up "
        "with `ibccsweep restore --abandon`.",
        join(problems_, "\n  "));
  }

 private:
  template <typename Action>
  void attempt(std::string_view what, Action action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      problems_.push_back(fmt::format("cannot {}: {}", what, error.what()));
    }
  }

  void open_port() {
    port_.emplace(local_attachment(journal_.port.device.data(), journal_.port.number),
                  keys_of(base_));
    if (port_->local().guid == journal_.port.guid) return;
    port_.reset();
    throw Error("{} is no longer the port {}", journal_.port.name(),
                format_guid(journal_.port.guid));
  }

  void reinstate_site(const LiveFile& config) {
    config.put_back();
    SiteOpenSm manager(journal_.commands, config, base_, files_.errand());
    if (!port_) return manager.restart();
    restart_and_await_exit(manager, *port_);
    if (const auto other = await_sweep(*port_, after(journal_.timeout), [] {})) {
      log::warning("the site's subnet manager is back as a standby, under the {}", other->text());
    }
  }

  /// The run's OpenSM may have died in the middle of a sweep, or routed by a swept option.
  void route_with_own_manager(const MadPort& port, const Path& binary) {
    try {
      if (foreign_master(port, find_managers(port, discover(port)))) return;
      own_manager_.emplace(
          ManagedOpenSm::Setup{
              binary, format_guid(port.local().guid), files_.opensm(), {}, inside_emulator()},
          base_);
      own_manager_->install({hands_off()});
      own_manager_->restart();
      await_sweep(port, after(journal_.timeout), [&] { own_manager_->check(); });
    } catch (const std::runtime_error& error) {
      log::warning("going on with the routes that the fabric has: {}", error.what());
    }
  }

  void put_ports_back(const MadPort& port) {
    std::map<Guid, std::string> trouble;
    const Deadline deadline = after(kStragglerPatience);
    for (bool last = false; !last; pause_for(last ? 0ms : 200ms)) {
      last = passed(deadline);
      const Subnet subnet = discover(port);
      if (journal_.whole) adopt_newcomers(port, subnet);
      trouble = write_and_verify(port, subnet);
      if (trouble.empty()) return;
    }
    for (const auto& [guid, text] : trouble) problems_.push_back(text);
  }

  void adopt_newcomers(const MadPort& port, const Subnet& subnet) {
    std::vector<EndPort> newcomers = subnet.ports;
    std::erase_if(newcomers,
                  [&](const EndPort& end) { return journal_.snapshot.ports.contains(end.guid); });
    for (auto& [guid, entry] : FabricSnapshot::take(port, newcomers).ports) {
      const bool has_cc = entry.answer != Answer::refused;
      entry.answer = has_cc ? Answer::given : Answer::refused;
      entry.state = PortState::from(settings_of(base_));
      const char* gets =
          has_cc_on(base_) ? "gets the original config's CC settings" : "gets CC off";
      log::warning("{} joined during the run; it {}", entry.name, has_cc ? gets : "has no CC");
      journal_.snapshot.ports.emplace(guid, std::move(entry));
    }
  }

  /// Returns what is wrong with each port that is not back yet.
  std::map<Guid, std::string> write_and_verify(const MadPort& port, const Subnet& subnet) {
    std::map<Guid, std::string> trouble;
    for (const auto& [guid, entry] : journal_.snapshot.ports) {
      if (entry.answer == Answer::given && !restored_.contains(guid))
        trouble[guid] = entry.name + ": not on the fabric";
    }
    std::vector<EndPort> due = subnet.ports;
    std::erase_if(due, [&](const EndPort& end) { return !trouble.contains(end.guid); });
    const auto wanted = [&](const EndPort& end) -> const PortState& {
      return journal_.snapshot.ports.at(end.guid).state;
    };
    const auto read = [&] {
      return read_ports(port, due, [&](const EndPort& end) { return wanted(end).table.blocks(); });
    };

    std::vector<Request> writes;
    const auto before = read();
    for (std::size_t i = 0; i < due.size(); ++i) {
      // Not to a LID that has turned out to be someone else's.
      if (before[i].answer == Answer::given)
        append_writes(port, due[i], wanted(due[i]), &before[i].state, writes);
    }
    (void)port.exchange(writes);

    const auto now = writes.empty() ? before : read();
    for (std::size_t i = 0; i < due.size(); ++i) {
      trouble[due[i].guid] = summarize(compare(due[i], wanted(due[i]), now[i]));
      if (!trouble[due[i].guid].empty()) continue;
      trouble.erase(due[i].guid);
      restored_.insert(due[i].guid);
    }
    return trouble;
  }

  /// What is back must not be written again next week, over whatever the admin has done since.
  void keep_only_stragglers() {
    journal_.config.reset();
    journal_.whole = false;
    std::erase_if(journal_.snapshot.ports,
                  [&](const auto& entry) { return restored_.contains(entry.first); });
    journal_.save(files_.journal());
  }

  StateFiles files_;
  Journal journal_;
  ConfigFile base_;
  std::optional<MadPort> port_;
  std::optional<ManagedOpenSm> own_manager_;
  std::set<Guid> restored_;
  Strings problems_;
};

}  // namespace

void restore(const StateFiles& files) {
  const Uninterruptible shield;
  if (!exists(files.journal())) return;
  log::info("restoring the fabric");
  try {
    Restoration(files).run();
  } catch (const RestoreError&) {
    throw;
  } catch (const std::exception& error) {
    throw RestoreError("the restore failed: {}; run `ibccsweep restore` to try again",
                       error.what());
  }
}

ManagementKeys keys_of(const ConfigFile& config) {
  return {config.key_value("m_key"), config.key_value("cc_key")};
}

Settings settings_of(const ConfigFile& config) {
  if (!has_cc_on(config)) return {};
  try {
    return read_cc_options(config, {.switch_map = 0, .level_map = 0}).complete();
  } catch (const InputError& error) {
    log::warning("taking CC for off in the base file: {}", error.what());
    return {};
  }
}

void restart_and_await_exit(SubnetManager& manager, const MadPort& port) {
  constexpr Seconds kLongestExit = 3s;
  const auto old = ask_own_manager(port).self;
  manager.restart();
  const Deadline deadline = after(kLongestExit);
  for (const Backoff backoff; old && !passed(deadline); backoff.pause()) {
    const OwnManager now = ask_own_manager(port);
    if (!now.self || !now.subnet_ready || now.self->activity <= old->activity) return;
  }
}

}  // namespace ibccsweep
