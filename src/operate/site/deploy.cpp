#include "operate/site/deploy.hpp"

#include "cc/registry/registry.hpp"
#include "fabric/restore/restore.hpp"
#include "operate/campaign_run.hpp"
#include "operate/site/config_change.hpp"
#include "operate/site/site_change.hpp"
#include "support/diff.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/checks/site_checks.hpp"
#include "sweep/testbed/read_back.hpp"
#include "sweep/testbed/verifier.hpp"

namespace ibccsweep {
namespace {

class Deployment {
 public:
  Deployment(Path path, const ConfigFile& offered, const WantedCc& wanted, const Path& site_file)
      : path_(std::move(path)),
        site_file_(site_file),
        wanted_(wanted),
        change_(site_file, "a deploy of " + path_.string(), SiteChange::Kind::deploy,
                wanted.mechanism),
        plan_(campaign().sweep.base, change_.live_config(), offered, path_, wanted) {}

  std::string run(bool confirmed) {
    prepare_journal();
    if (is_in_force()) {
      return fmt::format("{} is deployed already, and every port holds it.\n", path_.string());
    }
    ask_permission(announcement(), confirmed);
    change_.start_guardian();
    journal_.save(change_.files().journal());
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
    change_.history().commit(change_.files().journal());
    for (const LiveFile* file : live_files()) file->drop_original();
    change_.history().note("deploy", absolute(path_), plan_.provenance, plan_.difference);
    return fmt::format("Deployed {} as {}. {}\n`ibccsweep rollback {}` undoes it.\n",
                       path_.string(), change_.live_config().string(), verification(),
                       shell_word(site_file_.string()));
  }

 private:
  [[nodiscard]] const Campaign& campaign() const { return change_.campaign(); }

  /// The config comes last, so that it never names a file that is not there yet.
  [[nodiscard]] std::vector<const LiveFile*> live_files() const {
    std::vector<const LiveFile*> files;
    for (const auto& [target, file] : journal_.files->others) {
      if (file.deployed) files.push_back(&file);
    }
    files.push_back(&journal_.files->config);
    return files;
  }

  void prepare_journal() {
    if (const auto live = campaign().sweep.base.dialect();
        live && live != wanted_.mechanism->identity.dialect) {
      throw InputError(
          "{} has {} CC, which the OpenSM that reads {} would ignore; tune again with that file as "
          "--base",
          path_.string(), wanted_.mechanism->identity.name, change_.live_config().string());
    }
    if (const auto conflict = dialect_conflict(campaign())) throw InputError(*conflict);
    change_.address(journal_);
    journal_.results = absolute(path_);
    journal_.job_variable = change_.jobs().variable();
    journal_.mechanism = wanted_.mechanism;
    journal_.reads_back = campaign().protocol() != nullptr;
    journal_.base_config = campaign().sweep.base.with({});

    // The restore may need a policy of its own beside the config.
    SiteFiles& files =
        journal_.files.emplace(SiteFiles::read(change_.live_config(), campaign().side_files()));
    files.config.deployed = plan_.config;
    for (const auto& [path, text] : plan_.side_files) {
      LiveFile& file = files.others[path] = LiveFile::read_or_reserve(path, files.config.access);
      if (file.path == files.config.path) {
        throw InputError("{} is the config itself", path.string());
      }
      file.deployed = text;
    }
    if (!journal_.reads_back) return;

    const LiveSite& site = change_.site();
    journal_.snapshot = take_snapshot(campaign(), site.port(), site.roles());
    try {
      require(check_cc_support(campaign(), site.roles(), journal_.snapshot));
    } catch (const InputError& error) {
      throw Error("Nothing was changed, since not every port can take this config: {}",
                  error.what());
    }
  }

  [[nodiscard]] bool is_in_force() {
    const auto is_same = [](const LiveFile* file) { return file->bytes == file->deployed; };
    if (!journal_.reads_back || !std::ranges::all_of(live_files(), is_same)) return false;
    const LiveSite& site = change_.site();
    const auto [wrong, mismatches, excused, refused] =
        read_back_of(site).read(site.roles().cc_ports());
    return mismatches.empty() && excused.empty();
  }

  [[nodiscard]] std::string announcement() const {
    std::string text =
        fmt::format("--- {}\n+++ with {}\n{}", change_.live_config().string(), path_.string(),
                    plan_.difference.empty() ? " No option changes.\n" : plan_.difference);
    const auto live_policy = campaign().sweep.base.find(nvidia::kPolicyFile);
    for (const auto& [path, next] : plan_.side_files) {
      const bool is_policy =
          live_policy && !wanted_.cc.files.empty() && next == wanted_.cc.files[0].text;
      const std::string before =
          try_read_file(is_policy ? Path(live_policy->value) : path).value_or("");
      text += fmt::format("+++ {}\n{}", path.string(),
                          campaign().sweep.base.redactor()(changed_lines(before, next)));
    }
    if (!plan_.provenance.numbers.empty() && plan_.provenance.numbers != "measured") {
      log::warning(
          "these settings were only {}, and never measured on a fabric; `ibccsweep tune` on the "
          "site file does that",
          plan_.provenance.numbers);
    }
    for (const std::string& standby : change_.standbys()) {
      log::warning("the {} would undo this if it took over; give it the same config", standby);
    }
    if (uses_stand_in(campaign())) log::warning("{}", kStandInNotice);
    return text + "This restarts OpenSM twice, and changes CC on the whole subnet for good.";
  }

  void install() {
    const MadPort& port = change_.site().port();
    SiteOpenSm manager(journal_.commands, *journal_.files, campaign().sweep.base,
                       change_.files().running_command());
    const auto restart = [&] {
      restart_and_await_exit(manager, port, journal_.timeout);
      refuse_foreign_master(await_sweep(port, after(journal_.timeout), [] {}));
    };
    log::info("trying the site's restart command, which undoing this would need");
    restart();
    journal_.swapped = true;
    journal_.save(change_.files().journal());

    log::info("installing the config");
    for (const LiveFile* file : live_files()) file->swap_in(file->deployed.value_or(""));
    restart();
    change_.site().update();
  }

  void verify() {
    log::info("verifying every port");
    const LiveSite& site = change_.site();
    if (journal_.reads_back) await_ports(site);
    const TemporaryDirectory scratch;
    const Trial check{.number = 1};  // the site's commands run in a trial's directory
    create_directories(scratch.path() / check.directory());
    Verifier(campaign(), scratch.path(), {}, site.roles(), change_.jobs())
        .await(check, wanted_.cc.expected);
    if (const Strings missing = site.roles().missing(); !missing.empty()) {
      throw Error("gone from the fabric: {}", join_some(missing, 8));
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
    if (journal_.reads_back) {
      return fmt::format("All {} hold it.",
                         counted(change_.site().roles().cc_ports().size(), "port"));
    }
    return campaign().is_verifiable() ? "The site's own check has passed."
                                      : "No port was read back.";
  }

  Path path_;
  Path site_file_;
  const WantedCc& wanted_;
  SiteChange change_;
  ConfigChange plan_;
  Journal journal_;
};

}  // namespace

std::string deploy(const Path& config, const Path& site_file, bool confirmed) {
  if (is_directory(config)) {
    throw InputError(
        "{0} is a directory; deploy takes a config, such as the {0}/tuned.conf that `tune` writes",
        config.string());
  }
  const ConfigFile offered(load_source(config));
  if (!offered.dialect() || std::ranges::none_of(offered.options(), is_about_cc, &Option::key)) {
    throw InputError(
        "{} has no CC options; deploy takes the opensm.conf that `tune` or `best --conf` has "
        "written",
        config.string());
  }
  for (const std::string& warning : offered.warnings()) log::warning("{}", warning);
  const WantedCc wanted(offered, usual_mechanism(Dialect::upstream));
  return Deployment(config, offered, wanted, site_file).run(confirmed);
}

DeployHistory history_of(const Path& site_file) {
  return DeployHistory(load_deployable_site(site_file).sweep.base_path.value_or(""));
}

}  // namespace ibccsweep
