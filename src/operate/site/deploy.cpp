#include "operate/site/deploy.hpp"

#include <set>

#include "cc/registry/registry.hpp"
#include "fabric/restore/restore.hpp"
#include "operate/campaign_run.hpp"
#include "operate/site/config_change.hpp"
#include "operate/site/rollback_files.hpp"
#include "operate/site/site_change.hpp"
#include "operate/site/storage_check.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/checks/site_checks.hpp"
#include "sweep/testbed/read_back.hpp"
#include "sweep/testbed/verifier.hpp"

namespace ibccsweep {
namespace {

/// What the history is to say of the config's numbers. Throws InputError if no measurement stands
/// behind them, and the user has not said that that will do.
std::string admit_numbers(const OfferedConfig& offered, const Site& site, bool allows_unmeasured) {
  std::string numbers = offered.provenance().numbers;
  std::string doubt;
  if (const auto edit = offered.describe_edit()) {
    numbers = "edited";
    doubt = *edit;
  } else if (!numbers.empty() && numbers != "measured") {
    doubt = fmt::format(
        "The settings in {} were only {}, and never measured on a fabric; `ibccsweep tune` "
        "measures them on a site that is not a rehearsal.",
        offered.config().path().string(), numbers);
    allows_unmeasured = allows_unmeasured || (site.rehearsal && inside_emulator());
  }
  if (numbers.empty()) {
    log::warning(
        "{} does not say that `tune` or `best` wrote it, so its settings may never have been "
        "measured",
        offered.config().path().string());
  }
  if (doubt.empty()) return numbers;
  if (!allows_unmeasured) {
    throw InputError("{} To deploy it all the same, pass --unmeasured.", doubt);
  }
  log::warning("{}", doubt);
  return numbers;
}

class Deployment {
 public:
  Deployment(const DeployRequest& request, const OfferedConfig& offered, const Site& site)
      : request_(request),
        offered_(offered),
        numbers_(admit_numbers(offered, site, request.allows_unmeasured)),
        change_(site, request.site_file, "a deploy of " + request.config.string()),
        in_force_(deploys_in_force(change_.port())) {
    change_.open(load_hardware_site(request.site_file, wanted_.mechanism));
    standbys_ = change_.check_managers(false);
    plan_.emplace(live(), offered, in_force_);
    for (const DeployRecord& record : in_force_) {
      if (record.is_of(change_.site().subnet())) {
        own_latest_ = &record;
      } else if (record.has_changed(change_.live_config())) {
        sharers_.push_back(record);
      }
    }
  }

  std::string run() {
    prepare_journal();
    const std::string config = request_.config.string();
    if (is_in_force()) return fmt::format("{} is deployed already. {}\n", config, verification());
    const std::string difference = plan_->difference(live());
    log_cautions();
    ask_permission(
        fmt::format("{}This restarts OpenSM twice, and changes {} on the whole subnet for good.",
                    difference, sets_cc_ ? "CC" : "QoS"),
        request_.confirmed);

    change_.start_guardian();
    journal_.deploy.id = change_.history().note_deploy(
        journal_.results, offered_.provenance().results, numbers_, difference);
    save_journal();
    try {
      install();
      verify();
      throw_if_interrupted();
    } catch (const std::exception& error) {
      const bool has_failed = dynamic_cast<const StopRequest*>(&error) == nullptr;
      if (has_failed) log::error("{}", error.what());
      restore(change_.files());
      if (has_failed) {
        throw Error("The deploy has failed, and the files and ports are as they were: {}",
                    error.what());
      }
      throw;
    }
    commit();
    return fmt::format("Deployed {} as {}. {}\n`ibccsweep rollback {}` undoes it.\n", config,
                       change_.live_config().string(), verification(),
                       shell_word(request_.site_file.string()));
  }

 private:
  [[nodiscard]] const Campaign& campaign() const { return change_.campaign(); }
  [[nodiscard]] const ConfigFile& live() const { return campaign().sweep.base; }
  void save_journal() const { journal_.save(change_.files().journal()); }

  /// The config comes last, so that it never names a file that is not there yet.
  [[nodiscard]] std::vector<const LiveFile*> live_files() const {
    std::vector<const LiveFile*> files;
    for (const auto& [target, file] : journal_.files->others) {
      if (file.deployed) files.push_back(&file);
    }
    files.push_back(&journal_.files->config);
    return files;
  }

  /// The restore may need a policy of its own beside the config.
  [[nodiscard]] SideFiles files_of_restore() const {
    return wanted_.mechanism->has_policy_file() ? SideFiles{wanted_.mechanism->policy_file()}
                                                : SideFiles();
  }

  void enter_files(SiteFiles files) {
    const ConfigFile now(make_source(change_.live_config(), files.config.bytes.value_or("")));
    journal_.take_base(now);
    files.config.deployed = plan_->applied_to(now);
    for (const auto& [target, planned] : plan_->files()) {
      LiveFile& file = files.others[planned.path] =
          LiveFile::read_or_reserve(planned.path, files.config.access);
      if (file.path == files.config.path) {
        throw InputError("{} is the config itself, so a side file cannot take its place",
                         planned.path.string());
      }
      file.deployed = planned.text;
    }
    journal_.files = std::move(files);
  }

  void enter_details() {
    constexpr std::size_t kMostLandmarks = 16;
    DeployDetails& details = journal_.deploy;
    details.replaced = offered_.provenance().replaced;
    for (const EndPort& port : change_.site().subnet().ports) {
      if (port.is_switch() && details.landmarks.size() < kMostLandmarks) {
        details.landmarks.push_back(port.guid);
      }
    }
    // A deploy that turns CC off leaves the policy named, but out of use.
    std::set<Path> retired;
    if (const auto policy = wanted_.mechanism->policy_named_by(live())) retired.insert(*policy);
    for (const auto& [target, file] : plan_->files()) {
      if (!file.predecessor) continue;
      retired.insert(*file.predecessor);
      if (is_same_place(*file.predecessor, file.path)) retired.erase(*file.predecessor);
    }
    for (const Path& path : retired) {
      if (const auto bytes = try_read_file(path)) {
        details.retired_files.push_back({canonical(path), bytes, FileAccess::of(path)});
      }
    }
  }

  void prepare_journal() {
    if (const Dialect* dialect = live().dialect();
        sets_cc_ && dialect != nullptr && dialect != wanted_.mechanism->dialect) {
      throw InputError(
          "{} has {} CC, which the OpenSM that reads {} would ignore; tune again with that file as "
          "--base",
          request_.config.string(), wanted_.mechanism->name, change_.live_config().string());
    }
    if (!sets_cc_ && wanted_.mechanism->is_on(live())) {
      throw InputError(
          "{} was judged with CC off, and {} has it on; tune again with that file as --base",
          request_.config.string(), change_.live_config().string());
    }
    if (const auto conflict = dialect_conflict(campaign())) throw InputError(*conflict);

    change_.address(journal_);
    journal_.results = absolute(request_.config);
    journal_.job_variable = change_.jobs().variable();
    journal_.mechanism = wanted_.mechanism;
    journal_.reads_back = campaign().protocol() != nullptr;
    enter_files(SiteFiles::read(change_.live_config(), files_of_restore()));
    enter_details();
    const LiveSite& site = change_.site();
    if (offered_.config().meaning_of("qos") == "TRUE" && live().meaning_of("qos") != "TRUE") {
      journal_.lanes = read_lane_tables(site.port(), site.subnet());
    }
    if (!journal_.reads_back) return;

    journal_.snapshot = take_snapshot(campaign(), site.port(), site.roles());
    if (!sets_cc_) return;
    try {
      require(check_cc_support(campaign(), site.roles(), journal_.snapshot));
    } catch (const InputError& error) {
      throw Error("Nothing was changed, since not every port can take this config: {}",
                  error.what());
    }
  }

  /// Whether another subnet's deploy or rollback has changed the config since this one's last
  /// deploy.
  [[nodiscard]] bool was_changed_for_other_subnet() const {
    if (own_latest_ == nullptr) return !sharers_.empty();
    const std::uint64_t own = own_latest_->journal.deploy.id;
    return (!sharers_.empty() && own < sharers_.back().journal.deploy.id) ||
           change_.history().has_other_rollback_since(own);
  }

  /// Whether the files and ports already have this config. Settings that came here through another
  /// subnet's deploy do not count, because they still need a record to roll them back.
  [[nodiscard]] bool is_in_force() {
    const auto is_same = [](const LiveFile* file) { return file->bytes == file->deployed; };
    if (!journal_.reads_back || !std::ranges::all_of(live_files(), is_same)) return false;
    if (was_changed_for_other_subnet() || !storage_faults().empty()) return false;
    if (!sets_cc_) return true;
    const LiveSite& site = change_.site();
    const auto [wrong, mismatches, excused, refused] =
        read_back_of(site).read(site.roles().cc_ports());
    return mismatches.empty() && excused.empty();
  }

  [[nodiscard]] Strings storage_faults() {
    Strings faults;
    if (!storage_rule_) return faults;
    for (const auto& [node, port, guid, difference] :
         check_storage_level(change_.site(), offered_.config(), *storage_rule_)) {
      faults.push_back(fmt::format("{} port {}: {}: wanted {}, found {}", node, port,
                                   difference.field, difference.wanted, difference.found));
    }
    return faults;
  }

  void log_cautions() const {
    for (const Gap& gap : expected_.gaps) log::warning("{}", gap.sentence);
    for (const Manager& standby : standbys_) {
      log::warning(
          "the {} would undo this if it took over; {}", standby.text(),
          standby.port.is_switch()
              ? "a switch's subnet manager offers no CC, so turn it off, with `no ib sm` in MLNX-OS"
              : "give it the same config");
    }
    if (!sharers_.empty() || (!inside_emulator() && count_opensm_processes() > 1)) {
      log::warning(
          "the OpenSM of another subnet may read this config too, and then takes these settings at "
          "its next restart or link change; deploy and roll back on each such subnet in turn");
    }
    if (uses_stand_in(campaign())) log::warning("{}", kStandInNotice);
  }

  void install() {
    const MadPort& port = change_.site().port();
    SiteOpenSm manager(journal_.commands, *journal_.files, change_.files().running_command());
    const auto restart = [&] {
      restart_and_await_exit(manager, port, journal_.timeout);
      refuse_foreign_master(await_sweep(port, after(journal_.timeout), [] {}));
    };
    log::info("trying the site's restart command first, because undoing the deploy would need it");
    restart();
    enter_files(journal_.files->read_again(change_.live_config(), files_of_restore()));
    journal_.swapped = true;
    save_journal();

    log::info("installing the config");
    for (const LiveFile* file : live_files()) file->swap_in(file->deployed.value_or(""));
    restart();
    LiveFile& config = journal_.files->config;
    config.deployed = config.accept_rewrite(config.deployed.value_or(""));
    save_journal();
    change_.site().update();
  }

  void commit() {
    for (const LiveFile* file : live_files()) file->drop_original();
    const Path record = change_.history().commit(change_.files().journal());
    if (!was_changed_for_other_subnet()) return;
    leave_out_other_subnets(journal_, own_latest_, sharers_, change_.site().subnet());
    journal_.save(record);
  }

  void verify() {
    log::info("verifying every port");
    const LiveSite& site = change_.site();
    if (journal_.reads_back && sets_cc_) await_ports(site);
    if (const Strings faults = storage_faults(); !faults.empty()) {
      throw Error("storage does not have its own SL and lane: {}", join_some(faults, 4, "; "));
    }
    const TemporaryDirectory scratch;
    const Trial check{.number = 1};  // the site's commands run in a trial's directory
    create_directories(scratch.path() / check.directory());
    Verifier(campaign(), scratch.path(), {}, site.port(), site.roles(), change_.jobs())
        .await(check, sets_cc_ ? wanted_.cc.expected : std::nullopt);
    if (const Strings missing = site.roles().missing(); !missing.empty()) {
      throw Error("these ports are gone from the fabric: {}", join_some(missing, 8));
    }
  }

  [[nodiscard]] ReadBack read_back_of(const LiveSite& site) const {
    ReadBack read_back(site.port(), campaign().protocol(), site.roles(), journal_.snapshot);
    read_back.want(wanted_.cc.expected);
    return read_back;
  }

  void await_ports(const LiveSite& site) {
    ReadBack read_back = read_back_of(site);
    const std::vector<EndPort> pending = site.roles().cc_ports();

    // Upstream's OpenSM has sent its settings by the end of its sweep. Of NVIDIA's we do not know
    // that.
    const Deadline deadline =
        after(campaign().protocol()->allows_sets() ? std::min(Seconds(3), journal_.timeout)
                                                   : journal_.timeout);
    for (const Backoff backoff;; backoff.pause()) {
      auto [wrong, mismatches, excused, refused] = read_back.read(pending);
      mismatches.insert(mismatches.end(), excused.begin(), excused.end());
      if (mismatches.empty()) return;
      if (!refused && !passed(deadline)) continue;
      // OpenSM keeps the status of a refused Set to itself. The same Set from us shows it.
      read_back.write(wrong);
      for (const auto& [guid, refusal] : read_back.refusals()) {
        mismatches.insert(mismatches.begin(), refusal);
      }
      throw Error(summarize(mismatches));
    }
  }

  [[nodiscard]] std::string verification() {
    Strings sentences;
    if (sets_cc_) sentences.push_back(verification_of_cc());
    if (storage_rule_) sentences.push_back(describe_storage_level(*storage_rule_));
    return join(sentences, " ");
  }

  [[nodiscard]] std::string verification_of_cc() {
    const bool has_dump =
        campaign().required_site().subnet_manager.read_back == ReadBackMethod::ibdiagnet;
    if (!journal_.reads_back && !has_dump) {
      return campaign().is_verifiable() ? "The site's own check has passed."
                                        : "No port was read back.";
    }
    const std::string ports = has_dump ? "ports in ibdiagnet's file"
                                       : counted(change_.site().roles().cc_ports().size(), "port");
    std::string text =
        expected_.is_conclusive()
            ? fmt::format("All {} hold its CC settings.", ports)
            : fmt::format(
                  "It could be checked only in part, and in that part all {} agree with it.",
                  ports);
    for (const Gap& gap : expected_.gaps) text += ' ' + gap.sentence;
    return text;
  }

  const DeployRequest& request_;
  const OfferedConfig& offered_;
  const WantedCc& wanted_ = offered_.wanted();
  ExpectedState expected_ = wanted_.expected();
  bool sets_cc_ = !offered_.leaves_cc_alone();
  std::optional<StorageRule> storage_rule_ = offered_.storage_rule();
  std::string numbers_;
  SiteChange change_;
  std::vector<DeployRecord> in_force_;
  const DeployRecord* own_latest_ = nullptr;
  std::vector<DeployRecord> sharers_;  ///< those of other subnets that have changed our config
  std::vector<Manager> standbys_;
  std::optional<ConfigChange> plan_;
  Journal journal_;
};

}  // namespace

std::string deploy(const DeployRequest& request) {
  const OfferedConfig offered(request.config, usual_mechanism(kUpstreamOpenSm));
  offered.require_whole_cc();
  return Deployment(request, offered, load_deployable_site(request.site_file)).run();
}

}  // namespace ibccsweep
