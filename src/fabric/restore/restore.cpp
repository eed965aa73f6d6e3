#include "fabric/restore/restore.hpp"

#include <algorithm>
#include <set>

#include "fabric/mad/managers.hpp"
#include "fabric/opensm/managed.hpp"
#include "fabric/restore/restore_plan.hpp"
#include "support/log.hpp"
#include "support/process/cleanup_note.hpp"
#include "support/process/process_tree.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

/// How long a port that is missing or deaf gets to come back.
constexpr Seconds kWaitForMissingPorts = 2s;

/// The old process is gone once it stops answering, or its activity count starts again. We watch
/// while the command runs too, because it may return only when the new one has caught up.
bool restart_is_seen(SubnetManager& manager, const MadPort& port, Seconds patience,
                     bool is_last_try) {
  std::optional<unsigned> activity = 0;
  const auto watch = [&] {
    if (!activity) return;
    const auto now = ask_own_manager(port, false).self;
    activity = now && now->activity >= *activity ? std::optional(now->activity) : std::nullopt;
  };
  watch();
  const unsigned first = activity.value_or(0);
  manager.restart([&] {
    try {
      watch();
    } catch (const Error& error) {  // the command must run to its end regardless
      log::debug("{}", error.what());
    }
  });
  // A count that has doubled is likely a successor's whose first sweep had more to do, as under
  // QoS. No wait would show that, and the next try will.
  const bool has_doubled = activity.value_or(0) > 2 * first;
  const Deadline deadline =
      after(has_doubled && !is_last_try ? std::min<Seconds>(patience, 1s) : patience);
  for (const Backoff backoff; activity && !passed(deadline); backoff.pause()) watch();
  return !activity;
}

/// The order matters. OpenSM remembers options that have left its file, and sends them again after
/// a link flap. So the files go back first, then it restarts and sweeps, and only then do the
/// ports get their own settings. Where only OpenSM may set the ports, it first sweeps once with a
/// policy that is made from the snapshot.
class Restoration {
 public:
  explicit Restoration(const StateFiles& files)
      : files_(files), journal_(Journal::load(files.journal())), base_(journal_.base()) {}

  void run() {
    if (!journal_.job_variable.empty()) ProcessTree{journal_.job_variable + '='}.end(2s);
    attempt("open the port", [&] { open_port(); });
    if (protocol_ != nullptr && !protocol_->allows_sets()) {
      held_ = config_to_restore(*journal_.mechanism, journal_.snapshot);
    }
    bool manager_is_back = problems_.empty();
    if (journal_.files) {
      if (!journal_.whole || journal_.files_are_back) read_site_files_again();
      manager_is_back = (put_site_back() || put_site_back_without_edits()) && manager_is_back;
    }
    if (port_ && journal_.opensm) route_with_own_manager(*port_, *journal_.opensm);
    // Settings that an unrestarted OpenSM will overwrite again still have to be sent once more.
    if (port_ && protocol_ != nullptr && !(held_ && journal_.files)) {
      attempt("write the ports", [&] { put_ports_back(*port_); });
    }
    if (port_ && !journal_.lanes.empty()) {
      attempt("write the SL-to-VL and arbitration tables",
              [&] { put_lanes_back(*port_, manager_is_back); });
    }
    own_manager_.reset();
    list_newcomers();

    if (problems_.empty()) {
      remove(files_.journal());
      sync_directory(files_.journal().parent_path());
      return log::info("{}", summary());
    }
    journal_.files_are_back = files_are_back_;
    if (manager_is_back || files_are_back_) {
      attempt("update the journal", [&] {
        (manager_is_back ? remainder_of(journal_, restored_) : journal_).save(files_.journal());
      });
    }
    throw RestoreError(
        "could not restore everything:\n  {}\nMend that and run `ibccsweep restore`, or give up "
        "the restore with `ibccsweep restore --abandon`.",
        join(problems_, "\n  "));
  }

 private:
  template <typename Action>
  bool attempt(std::string_view what, Action action) {
    try {
      action();
      return true;
    } catch (const std::runtime_error& error) {
      problems_.push_back(fmt::format("cannot {}: {}", what, error.what()));
      return false;
    }
  }

  /// Returns whether the site's OpenSM runs on its own files again.
  bool put_site_back() {
    SiteOpenSm manager(journal_.commands, *journal_.files, files_.running_command());
    const bool is_undone = attempt(held_ ? "apply the settings that the ports had" : "turn CC off",
                                   [&] { undo_last_trial(manager); });
    return attempt("put the subnet manager back on its own config",
                   [&] { reinstate_site(manager); }) &&
           is_undone && files_are_back_;
  }

  /// Tries a rollback's old config without the admin's later edits. If OpenSM does not start on
  /// that either, the edits are not the cause, and they stay.
  bool put_site_back_without_edits() {
    if (!journal_.deploy.unedited_config || !port_) return false;
    LiveFile& config = journal_.files->config;
    const auto exchange_versions = [&] {
      std::swap(journal_.base_config, *journal_.deploy.unedited_config);
      config.deployed = std::exchange(config.bytes, journal_.base_config);
      base_ = journal_.base();
    };
    log::warning("{}; trying the old config without the edits that were made since the deploy",
                 problems_.back());
    Strings problems = std::exchange(problems_, {});
    exchange_versions();
    attempt("update the journal", [&] { journal_.save(files_.journal()); });
    if (put_site_back()) {
      log::warning(
          "OpenSM did not start with those edits, so {} now lacks them; the edited version is kept "
          "beside it",
          config.path.string());
      return true;
    }
    problems_ = std::move(problems);
    exchange_versions();
    attempt("put back " + config.path.string(), [&] { config.put_back(); });
    return false;
  }

  /// An earlier restore has put the files back, and the admin may have changed them since.
  void read_site_files_again() {
    const auto rewritten = journal_.files->config.rewritten;
    journal_.files = SiteFiles::read(journal_.files->config.path, held_.value_or(CcConfig()).files);
    journal_.files->config.rewritten = rewritten;
    journal_.base_config = journal_.files->config.bytes.value_or("");
    base_ = journal_.base();
    journal_.whole = true;
    journal_.files_are_back = false;
    journal_.deploy.unedited_config.reset();
    journal_.save(files_.journal());
  }

  void open_port() {
    port_.emplace(local_attachment(journal_.port.device.data(), journal_.port.number),
                  site_keys(base_, protocol_ != nullptr ? CcKeys::needed : CcKeys::not_needed));
    if (port_->local().guid == journal_.port.guid) return;
    port_.reset();
    throw Error("{} is no longer the port {}", journal_.port.name(),
                format_guid(journal_.port.guid));
  }

  [[nodiscard]] std::string summary() const {
    Strings parts;
    if (protocol_ != nullptr) parts.push_back(counted(restored_.size(), "port"));
    if (journal_.files) {
      parts.push_back(journal_.files->config.path);
      for (const auto& [target, file] : journal_.files->others) {
        if (file.bytes) parts.push_back(file.path);
      }
    }
    if (protocol_ != nullptr) return "restored and verified " + join(parts, " and ");
    return fmt::format("restored {}; OpenSM has swept, but no port was read back",
                       parts.empty() ? "the base file's policy" : join(parts, " and "));
  }

  void undo_last_trial(SiteOpenSm& manager) {
    const CcConfig config =
        held_ && journal_.swapped ? *held_ : CcConfig{options_to_undo(journal_)};
    if (config.options.empty()) return;
    if (!port_) throw Error("the port is not open");
    manager.await_running_command();
    manager.install(config.options, config.files);
    restart_with_retries(manager, *port_);
    await_sweep(*port_, after(journal_.timeout), [] {});
    if (!held_) return manager.accept_rewrite();
    try {
      manager.accept_rewrite();
    } catch (const Error& error) {  // Our settings may then never have reached the ports either.
      log::debug("{}", error.what());
    }
    put_ports_back(*port_);
  }

  void reinstate_site(SiteOpenSm& manager) {
    journal_.files->config.put_back();  // first, so that it never names a file that has gone
    files_are_back_ = true;
    for (const auto& other : journal_.files->others) {
      if (!attempt("put back " + other.second.path.string(), [&] { other.second.put_back(); })) {
        files_are_back_ = false;
      }
    }
    manager.await_running_command();
    if (!port_) return manager.restart(nullptr);
    if (journal_.swapped || !ask_own_manager(*port_).self) restart_with_retries(manager, *port_);
    if (const auto other = await_sweep(*port_, after(journal_.timeout), [] {})) {
      log::warning("the site's subnet manager is back as a standby, under the {}", other->text());
    }
  }

  /// The last pause outlasts systemd's limit on starts within 10 s.
  void restart_with_retries(SubnetManager& manager, const MadPort& port) const {
    for (const Seconds pause : {1s, 10s, 0s}) {
      try {
        return restart_and_await_exit(manager, port, journal_.timeout);
      } catch (const NotRestarted&) {
        throw;
      } catch (const Error& error) {
        if (pause == 0s) {
          throw Error(
              "{}{}", error.what(),
              ask_own_manager(port).self ? "" : "; NO SUBNET MANAGER IS RUNNING on this host");
        }
        log::warning("{}; trying again", error.what());
        pause_for(pause);
      }
    }
  }

  /// The run's OpenSM may have died in the middle of a sweep, or routed by a swept option.
  void route_with_own_manager(const MadPort& port, const Path& binary) {
    try {
      const auto managers = find_managers(port, discover(port));
      if (std::ranges::count(managers, ManagerState::silent, &Manager::state) <
          std::ssize(managers)) {
        return;
      }
      own_manager_.emplace(
          ManagedOpenSm::Setup{
              binary, format_guid(port.local().guid), files_.opensm(), {}, inside_emulator()},
          base_);
      const CcConfig config = held_.value_or(CcConfig{journal_.mechanism->site_options(base_)});
      own_manager_->install(config.options, config.files);
      own_manager_->restart(nullptr);
      await_sweep(port, after(journal_.timeout), [&] { own_manager_->check(); });
    } catch (const std::runtime_error& error) {
      if (protocol_ == nullptr) {
        problems_.push_back(fmt::format("cannot run OpenSM: {}", error.what()));
      }
      log::warning(
          "the restore could not run OpenSM, and goes on with the routes that the fabric has: {}",
          error.what());
    }
  }

  void put_ports_back(const MadPort& port) {
    std::map<Guid, std::string> trouble;
    const Deadline deadline = after(kWaitForMissingPorts);
    for (bool last = false; !last; pause_for(last ? 0ms : 200ms)) {
      last = passed(deadline);
      const Subnet subnet = discover(port);
      if (journal_.whole && !held_) look_for_newcomers(port, subnet);
      trouble = write_and_verify(port, subnet);
      if (trouble.empty()) return;
    }
    for (const auto& [guid, text] : trouble) problems_.push_back(text);
  }

  void put_lanes_back(const MadPort& port, bool is_final) {
    // The admin has turned QoS on since the deploy, and OpenSM has just set the tables for that.
    if (base_.meaning_of("qos") == "TRUE") return;
    const Strings wrong = write_lane_tables(port, discover(port), journal_.lanes);
    if (!wrong.empty()) throw Error("these ports did not take them: {}", join_some(wrong, 8));
    if (is_final) journal_.lanes.clear();
  }

  void look_for_newcomers(const MadPort& port, const Subnet& subnet) {
    const auto unknown = ports_without_state(journal_.snapshot, subnet.ports);
    if (unknown.empty()) return;
    adopt_newcomers(
        journal_.snapshot, FabricSnapshot::take(port, *protocol_, unknown),
        journal_.mechanism->writer.configure_as(base_, {}).expected.value_or(ExpectedState()));
  }

  void list_newcomers() const {
    const char* gets =
        journal_.mechanism->is_on(base_) ? "gets the original config's CC settings" : "gets CC off";
    if (held_) gets = "gets what the other ports had";
    for (const auto& [guid, entry] : journal_.snapshot.ports) {
      if (entry.joined) {
        log::warning("{} joined during the run; it {}", entry.name,
                     entry.answer == Answer::given ? gets : "has no CC");
      }
    }
  }

  /// Returns what is wrong with each port that is not back yet.
  std::map<Guid, std::string> write_and_verify(const MadPort& port, const Subnet& subnet) {
    std::map<Guid, std::string> trouble;
    for (const Guid guid : ports_owed(journal_.snapshot, restored_)) {
      trouble[guid] = journal_.snapshot.ports.at(guid).name + ": not on the fabric";
    }
    std::vector<EndPort> due = subnet.ports;
    std::erase_if(due, [&](const EndPort& end) { return !trouble.contains(end.guid); });
    const auto wanted = [&](const EndPort& end) -> const PortState& {
      return held_ && held_->expected ? held_->expected->of(end.is_switch())
                                      : journal_.snapshot.ports.at(end.guid).state;
    };
    const CcPorts cc(port, *protocol_);
    const auto read = [&] {
      return cc.read(due, [&](const EndPort& end) {
        return protocol_->parts_to_compare(end.device(), wanted(end));
      });
    };

    std::vector<CcPorts::Change> changes;
    const auto before = read();
    for (std::size_t i = 0; i < due.size(); ++i) {
      // Only a port that has answered gets a Set, since its LID may now be another port's.
      if (before[i].answer == Answer::given && before[i].state != wanted(due[i])) {
        changes.push_back({due[i], wanted(due[i]), before[i].state});
      }
    }
    const auto refusals = cc.write(changes);

    const auto now = changes.empty() ? before : read();
    for (std::size_t i = 0; i < due.size(); ++i) {
      trouble[due[i].guid] = summarize(cc.compare(due[i], wanted(due[i]), now[i], refusals));
      if (!trouble[due[i].guid].empty()) continue;
      trouble.erase(due[i].guid);
      restored_.insert(due[i].guid);
    }
    return trouble;
  }

  StateFiles files_;
  Journal journal_;
  ConfigFile base_;
  const PortProtocol* protocol_ = journal_.reads_back ? journal_.mechanism->protocol : nullptr;
  std::optional<CcConfig> held_;  ///< what the ports held, if only OpenSM can put that back
  bool files_are_back_ = false;
  std::optional<MadPort> port_;
  std::optional<ManagedOpenSm> own_manager_;
  std::set<Guid> restored_;
  Strings problems_;
};

}  // namespace

void restore(const StateFiles& files) {
  const Uninterruptible shield;
  std::string failure;
  try {
    if (exists(files.journal())) {
      log::info("restoring the fabric");
      Restoration(files).run();
    }
  } catch (const RestoreError& error) {
    failure = error.what();
  } catch (const std::exception& error) {
    failure =
        fmt::format("the restore failed: {}; run `ibccsweep restore` to try again", error.what());
  }
  // Last, because it runs among the results, whose file system may need the fabric.
  CleanupNote::run_pending(files.cleanup());
  if (!failure.empty()) throw RestoreError(failure);
}

void restart_and_await_exit(SubnetManager& manager, const MadPort& port, Seconds timeout) {
  // An OpenSM that has just started has so low a count that its successor can pass it between two
  // looks. By the second try, our own questions have raised it.
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (restart_is_seen(manager, port, std::min<Seconds>(timeout, 15s), attempt == 1)) return;
  }
  throw NotRestarted(
      "the site's restart command succeeded, but the same subnet manager is still running on {}; "
      "check that the command names the unit that runs OpenSM",
      port.local().name());
}

}  // namespace ibccsweep
