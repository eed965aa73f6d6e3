#include "operate/campaign_run.hpp"

#include <unistd.h>

#include <algorithm>

#include "campaign/campaign.hpp"
#include "report/caveats.hpp"
#include "report/html/page.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/metrics.hpp"
#include "results/analysis/selection.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "support/terminal.hpp"
#include "sweep/checks/preflight.hpp"
#include "sweep/checks/site_checks.hpp"
#include "sweep/reparse.hpp"
#include "sweep/resume.hpp"
#include "sweep/search/earlier_run.hpp"
#include "sweep/testbed/fabric.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kRunLog = "run.log";

/// How a run ended, as its hooks are told.
enum class RunEnding : std::uint8_t { ok, failed, interrupted, not_restored };

constexpr Choices<RunEnding, 4> kRunEndings{{"ok", "failed", "interrupted", "not-restored"}};

/// The variables that sum up a run at its end.
EnvironmentChanges facts_for_hooks(const Results& results, const Path& directory) {
  const auto failed = std::ranges::count_if(
      results.last_attempts(), [](const auto& attempt) { return attempt.second->has_failed(); });
  std::string verdict;
  try {
    verdict = verdict_of(Best(results, 1));
  } catch (const Error& error) {
    log::debug("the hooks get no verdict: {}", error.what());
  }
  return {{"IBCCSWEEP_REPORT", report_of_trials(directory)},
          {"IBCCSWEEP_SUMMARY", tally(results)},
          {"IBCCSWEEP_FAILED", std::to_string(failed)},
          {"IBCCSWEEP_NUMBERS", std::string(kNumberSources[source_of(results)])},
          {"IBCCSWEEP_VERDICT", verdict}};
}

/// One `run`, from the claim on the fabric to its restore.
class CampaignRun {
 public:
  explicit CampaignRun(const RunRequest& request)
      : request_(request),
        fabric_(claim_fabric(request)),
        campaign_(recorded_campaign(request)),
        index_(request.results),
        hooks_(campaign_, absolute(request.results), jobs_) {
    if (!index_.results().runs.empty()) {
      continue_from(index_.results().latest(), request.extend, campaign_);
    }
  }

  RunOutcome run() {
    constexpr std::size_t kDefaultTop = 10;
    Share share{.shard = request_.shard, .baselines_only = request_.baselines_only};
    std::vector<Hint> hints;
    if (const auto earlier = warm_start()) {
      hints = hints_from(read_results(*earlier), campaign_);
    } else if (request_.from) {
      share.points = leading_points(read_results(*request_.from),
                                    request_.top.value_or(kDefaultTop), campaign_);
    }
    const Grid grid(campaign_, share);
    require_admitted(index_.results(), grid);
    Schedule schedule(campaign_, grid, index_.results(), request_.policy.retry_failed, hints);
    if (schedule.is_done()) {
      if (!is_stage()) log::info("nothing is left to run");
      // A shard may have no points, and `merge` will still ask for it.
      if (index_.results().runs.empty()) index_.begin(describe(grid, schedule, {}));
      settle_plan(schedule);
      index_.publish();
      if (!is_stage()) write_report_or_warn(index_.results(), request_.results);
    } else {
      require_same_model(index_.results());
      for (const std::string& warning : campaign_warnings(campaign_)) {
        // `tune` has already shown the warnings on the base file.
        if (is_stage() && contains(campaign_.sweep.base.warnings(), warning)) continue;
        // Nobody can mend a campaign that `tune` has written.
        const bool is_ours = !duty() || warning.starts_with(campaign_.source->path().native());
        log::write(is_stage() && is_ours ? log::Level::debug : log::Level::warning, warning);
      }
      if (schedule.left() < schedule.planned()) {
        log::info("resuming with {} to go", counted(schedule.left(), "trial"));
      }
      sweep_and_restore(grid, schedule);
    }
    throw_if_interrupted();
    if (!is_stage()) note_caveats(index_.results());
    RunOutcome outcome = outcome_of(index_.results());
    outcome.is_finished = !has_run_out_of_time_;
    return outcome;
  }

 private:
  [[nodiscard]] bool is_stage() const { return !request_.policy.stage.empty(); }

  /// Also makes every check that needs no fabric, so that bad input touches nothing.
  static std::unique_ptr<Fabric> claim_fabric(const RunRequest& request) {
    CampaignFiles files = request.files;
    files.live_config_optional = true;
    const Campaign campaign = request.make(files);
    const Site& site = campaign.required_site();
    require(check_rehearsal(site));
    require_runnable(campaign);
    require_room_for_results(request.results, campaign.side_files());

    return Fabric::claim(site, fmt::format("campaign {} into {}", campaign.name,
                                           absolute(request.results).string()));
  }

  static Campaign recorded_campaign(const RunRequest& request) {
    Campaign campaign = request.make(request.files);
    if (request.record) request.record(campaign);
    return campaign;
  }

  [[nodiscard]] std::optional<Guardian::RestoreDuty> duty() const {
    auto owed = fabric_->restore_duty();
    if (owed) owed->window_end = request_.policy.window_end;
    return owed;
  }

  void sweep_and_restore(const Grid& grid, Schedule& schedule) {
    fabric_->start();
    const auto owed = duty();
    const CleanupNote note(owed ? std::optional(owed->files.cleanup()) : std::nullopt);
    Guardian guardian(jobs_, note, request_.results / kRunLog, owed);
    try {
      sweep(grid, schedule, note, guardian);
    } catch (const std::exception& error) {
      finish(guardian, &error);
      throw;
    }
    finish(guardian, nullptr);
  }

  void sweep(const Grid& grid, Schedule& schedule, const CleanupNote& note, Guardian& guardian) {
    Cluster cluster(campaign_, jobs_);
    const std::unique_ptr<Testbed> testbed = open_testbed(cluster);
    index_.begin(describe(grid, schedule, testbed->facts()));
    begun_ = true;
    log::copy_to(request_.results / kRunLog);
    log::info("campaign {}: {} on the {} fabric", printable(campaign_.name),
              counted(schedule.planned(), "trial"), kFabricKinds[testbed->kind()]);
    TrialLoop loop({campaign_, *testbed, cluster, index_, hooks_, jobs_, note}, schedule, guardian,
                   request_.policy);
    // A slot that the window has cut off has left the schedule, but is still to be run.
    has_run_out_of_time_ = !loop.run();
    if (!has_run_out_of_time_) settle_plan(schedule);
  }

  /// A search may find fewer leaders than it had planned to confirm, and is finished all the same.
  void settle_plan(Schedule& schedule) {
    const Results& results = index_.results();
    const std::uint64_t done = std::ranges::count_if(
        results.last_attempts(), [](const auto& attempt) { return attempt.second->ran(); });
    if (done >= results.latest().planned_trials || !schedule.is_done()) return;
    Run run = results.latest();
    run.planned_trials = run.unsharded_trials = done;
    index_.begin(std::move(run));
  }

  /// The run that an adaptive search starts from. A resumed search keeps its own.
  [[nodiscard]] std::optional<Path> warm_start() const {
    if (request_.top || campaign_.schedule.search.method != SearchMethod::adaptive) {
      return std::nullopt;
    }
    std::optional<Path> directory;
    for (const Run& run : index_.results().runs) {
      if (const auto recorded = find_in(run.facts, "warm_start")) directory = *recorded;
    }
    return request_.from ? request_.from : directory;
  }

  [[nodiscard]] Run describe(const Grid& grid, const Schedule& schedule, Facts facts) const {
    const auto [number, count] = request_.shard;
    if (count > 1) facts["shard"] = fmt::format("{}/{}", number, count);
    if (request_.from) facts["from"] = absolute(*request_.from);
    if (const auto earlier = warm_start()) facts["warm_start"] = absolute(*earlier);
    if (campaign_.simulates()) facts["model"] = campaign_.required_site().fabric.model.text();
    Run run = describe_run(campaign_, schedule.planned(), std::move(facts));
    run.unsharded_trials = std::max(run.planned_trials, grid.unsharded_trials());
    return run;
  }

  std::unique_ptr<Testbed> open_testbed(Cluster& cluster) {
    auto testbed = fabric_->testbed(campaign_, request_.jobs);
    require_same_fabric(testbed->kind());
    if (duty() && request_.ask) {
      request_.ask(testbed->announcement());
    } else if (duty()) {
      ask_permission(testbed->announcement(), request_.confirmed);
    }
    if (cluster.open(request_.policy.window_end.value_or(Deadline::max()))) {
      testbed.reset();  // what we saw before the wait in the queue may no longer hold
      testbed = fabric_->testbed(campaign_, request_.jobs);
    }
    if (duty()) require(check_launches(campaign_, cluster.launcher(), jobs_));
    if (const auto alarm = hooks_.run(Hook::guard, nullptr)) {
      throw Error("not starting: {}", *alarm);
    }
    const Seconds to_restore = testbed->time_to_restore();
    if (duty() && after(to_restore) > request_.policy.window_end.value_or(Deadline::max())) {
      throw WindowTooShort("the window is too short: a restore alone may take {}",
                           format_duration(to_restore));
    }
    testbed->prepare(cluster.launcher(), jobs_);
    announce_victims(*testbed);
    testbed->open(request_.results, jobs_);
    return testbed;
  }

  /// The same campaign and site give emulated trials within `emulate`, and real ones outside it.
  void require_same_fabric(FabricKind kind) const {
    const auto& trials = index_.results().trials;
    if (trials.empty() || trials.front().fabric == kind) return;
    throw InputError("{} holds {} trials, and these would be {}; choose another directory",
                     request_.results.string(), kFabricKinds[trials.front().fabric],
                     kFabricKinds[kind]);
  }

  /// Also stops a run whose routes allow no victim, before its first trial.
  void announce_victims(const Testbed& testbed) const {
    for (const Workload& workload : campaign_.workloads) {
      if (workload.pattern != TrafficPattern::victim) continue;
      const auto groups = located(workload.where, [&] {
        return plan_traffic(workload, campaign_.required_site(), nullptr, testbed.map()).groups;
      });
      log::info("{}: the victim is {} -> {}, and {} send to {}", workload.name, groups[0].from[0],
                groups[0].to[0], join_some(groups[1].from, 8), groups[1].to[0]);
    }
  }

  /// `cause` is what ended the run early, if anything did.
  void finish(const Guardian& guardian, const std::exception* cause) {
    stop_at(Deadline::max());
    const Uninterruptible shield;
    guardian.announce_restore();
    try {
      const log::HoldCopy hold;
      end_what_hooks_left();
      fabric_->restore();
    } catch (const RestoreError& error) {
      if (dynamic_cast<const Error*>(cause) != nullptr) log::error("{}", cause->what());
      conclude(RunEnding::not_restored, error.what());
      throw;
    }
    if (dynamic_cast<const Interrupted*>(cause) != nullptr) {
      return conclude(RunEnding::interrupted, "");
    }
    if (cause == nullptr) catch_up_with_baselines(index_, campaign_);
    conclude(
        cause == nullptr && outcome_of(index_.results()).passed ? RunEnding::ok : RunEnding::failed,
        cause != nullptr ? cause->what() : "");
  }

  /// Throws nothing, because the restore comes after it.
  void end_what_hooks_left() const {
    try {
      if (!campaign_.hooks.empty()) JobRegistry::read(jobs_.descriptor()).end(Seconds(1));
    } catch (const std::exception& error) {
      log::warning("cannot end the processes that hooks have left: {}", error.what());
    }
  }

  /// `reason` is empty unless the run itself has failed, rather than some of its trials.
  void conclude(RunEnding ending, const std::string& reason) {
    if (!begun_) return;
    if (!is_stage()) write_report_or_warn(index_.results(), request_.results);
    if (campaign_.hooks.empty()) return;
    index_.publish_or_warn();
    EnvironmentChanges facts = facts_for_hooks(index_.results(), absolute(request_.results));
    facts.insert(
        {{"IBCCSWEEP_STATUS", std::string(kRunEndings[ending])}, {"IBCCSWEEP_REASON", reason}});
    if (!reason.empty()) hooks_.notify(Hook::on_failure, nullptr, facts);
    hooks_.notify(Hook::on_finish, nullptr, facts);
  }

  const RunRequest& request_;
  std::unique_ptr<Fabric> fabric_;
  Campaign campaign_;
  Index index_;
  JobRegistry jobs_;
  Hooks hooks_;
  bool begun_ = false;
  bool has_run_out_of_time_ = false;
};

}  // namespace

void ask_permission(const std::string& announcement, bool confirmed) {
  if (confirmed) return log::info("{}", announcement);
  if (!is_terminal(Stream::in)) {
    throw InputError("{}\nThere is no terminal to ask on; pass --yes to agree.", announcement);
  }
  if (!confirm(announcement + "\nGo ahead?")) throw InputError("nothing was changed");
}

void require_room_for_results(const Path& directory, const SideFiles& files) {
  std::error_code failure;
  Path existing = absolute(directory);
  while (!exists(symlink_status(existing, failure))) existing = existing.parent_path();
  if (!is_directory(existing, failure)) {
    throw InputError("cannot write results to {}, because {} is not a directory",
                     directory.string(), existing.string());
  }
  if (::access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError("cannot write results to {}: {}: {}", directory.string(), existing.string(),
                     errno_text(errno));
  }
  try {
    (void)with_files({}, files, directory / "trials/1000000/files/");
  } catch (const InputError& error) {
    throw InputError("an opensm.conf could not name a file in {}, since {}; give -o another name",
                     printable(directory.string()), error.what());
  }
}

RunOutcome run_campaign(const RunRequest& request) { return CampaignRun(request).run(); }

RunOutcome outcome_of(const Results& results) {
  const auto attempts = results.last_attempts();
  return {tally(results), std::ranges::all_of(attempts, [](const auto& attempt) {
            return !attempt.second->has_failed();
          })};
}

}  // namespace ibccsweep
