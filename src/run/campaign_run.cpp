#include "run/campaign_run.hpp"

#include <unistd.h>

#include <algorithm>

#include "campaign/warnings.hpp"
#include "report/page.hpp"
#include "report/rows.hpp"
#include "restore/restore.hpp"
#include "run/fabric_testbed.hpp"
#include "run/launch_checks.hpp"
#include "run/leaders.hpp"
#include "run/model_testbed.hpp"
#include "run/preflight.hpp"
#include "run/reparse.hpp"
#include "run/resume.hpp"
#include "run/site_checks.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "support/terminal.hpp"
#include "workload/tasks.hpp"

namespace ibccsweep {
namespace {

constexpr const char* kRunLog = "run.log";

/// One `run`, from the claim on the fabric to its restore.
class CampaignRun {
 public:
  explicit CampaignRun(const RunRequest& request)
      : request_(request),
        claim_(claim_hardware(request)),
        // Only now: until the claim, the site's config may have been a killed run's.
        campaign_(load_campaign(request.files)),
        index_(request.results),
        hooks_(campaign_, absolute(request.results), ledger_) {
    if (!index_.results().runs.empty()) {
      continue_from(index_.results().latest(), request.extend, campaign_);
    }
  }

  RunOutcome run() {
    constexpr std::size_t kDefaultTop = 10;
    Share share{.shard = request_.shard};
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
      log::info("nothing is left to run");
      // A shard may have no points, and `merge` will still ask for it.
      if (index_.results().runs.empty()) index_.begin(describe(grid, schedule, {}));
      settle_plan(schedule);
      index_.publish();
      write_report_or_warn(index_.results(), request_.results);
    } else {
      for (const std::string& warning : campaign_warnings(campaign_)) log::warning("{}", warning);
      if (schedule.left() < schedule.planned()) {
        log::info("resuming with {} to go", counted(schedule.left(), "trial"));
      }
      sweep_and_restore(grid, schedule);
    }
    throw_if_interrupted();
    note_caveats(index_.results());
    return judge(index_.results());
  }

 private:
  /// Also makes every check that needs no fabric, so that bad input touches nothing.
  static std::unique_ptr<Claim> claim_hardware(const RunRequest& request) {
    CampaignFiles files = request.files;
    files.live_config_optional = true;
    const Campaign campaign = load_campaign(files);
    const Site& site = campaign.required_site();
    require(check_rehearsal(site));
    require_runnable(campaign);

    if (site.fabric.kind != FabricKind::hardware) return nullptr;
    return std::make_unique<Claim>(site, fmt::format("campaign {} into {}", campaign.name,
                                                     absolute(request.results).string()));
  }

  [[nodiscard]] std::optional<Guardian::Charge> charge() const {
    if (!claim_ || claim_->lock() == nullptr) return std::nullopt;
    return Guardian::Charge{claim_->files(), claim_->lock()->descriptor(),
                            request_.policy.window_end};
  }

  void sweep_and_restore(const Grid& grid, Schedule& schedule) {
    const Site& site = campaign_.required_site();
    if (site.fabric.kind == FabricKind::emulated) claim_ = std::make_unique<Claim>(site, "");
    const CleanupNote note(charge() ? std::optional(claim_->files().cleanup()) : std::nullopt);
    Guardian guardian(ledger_, note, request_.results / kRunLog, charge());
    try {
      sweep(grid, schedule, note, guardian);
    } catch (const std::exception& error) {
      finish(guardian, &error);
      throw;
    }
    finish(guardian, nullptr);
  }

  void sweep(const Grid& grid, Schedule& schedule, const CleanupNote& note, Guardian& guardian) {
    Cluster cluster(campaign_, ledger_);
    const std::unique_ptr<Testbed> testbed = open_testbed(cluster);
    index_.begin(describe(grid, schedule, testbed->facts()));
    begun_ = true;
    log::copy_to(request_.results / kRunLog);
    log::info("campaign {}: {} on the {} fabric", printable(campaign_.name),
              counted(schedule.planned(), "trial"), kFabricKinds[testbed->kind()]);
    Sweep({campaign_, schedule, *testbed, cluster, index_, hooks_, ledger_, note, guardian},
          request_.policy)
        .run();
    settle_plan(schedule);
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
    if (request_.top || campaign_.search.method != SearchMethod::adaptive) return std::nullopt;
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
    auto fabric = claim_ ? std::make_unique<FabricTestbed>(campaign_, *claim_) : nullptr;
    require_same_fabric(fabric ? fabric->kind() : FabricKind::model);
    if (charge()) ask_permission(fabric->announcement());
    if (cluster.open(request_.policy.window_end.value_or(Deadline::max())) && fabric) {
      fabric.reset();  // what we saw before the wait in the queue may no longer hold
      fabric = std::make_unique<FabricTestbed>(campaign_, *claim_);
    }
    if (charge()) require(check_launches(campaign_, cluster.launcher(), ledger_));
    if (const auto alarm = hooks_.run(Hook::guard, nullptr)) {
      throw Error("not starting: {}", *alarm);
    }
    if (!fabric && !campaign_.simulates()) return std::make_unique<Testbed>(campaign_);
    if (!fabric) {
      auto model = std::make_unique<ModelTestbed>(campaign_, request_.jobs);
      announce_victims(*model);
      return model;
    }
    if (const auto end = request_.policy.window_end;
        end && after(fabric->time_to_restore()) > *end) {
      throw InputError("the window is too short: a restore alone may take {}",
                       format_duration(fabric->time_to_restore()));
    }
    fabric->prepare(cluster.launcher(), ledger_);
    announce_victims(*fabric);
    fabric->open(request_.results, ledger_);
    return fabric;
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

  void ask_permission(const std::string& announcement) const {
    if (request_.confirmed) return log::info("{}", announcement);
    if (!is_terminal(Stream::in)) {
      throw InputError("{}\nThere is no terminal to ask on; pass --yes to agree.", announcement);
    }
    if (!confirm(announcement + "\nGo ahead?")) throw InputError("nothing was changed");
  }

  /// `cause` is what ended the run early, if anything did.
  void finish(const Guardian& guardian, const std::exception* cause) {
    interrupt_at(Deadline::max());
    const Uninterruptible shield;
    guardian.announce_restore();
    try {
      const log::HoldCopy hold;
      end_what_hooks_left();
      if (charge()) restore(claim_->files());
    } catch (const RestoreError& error) {
      if (dynamic_cast<const Error*>(cause) != nullptr) log::error("{}", cause->what());
      conclude("not-restored", error.what());
      throw;
    }
    if (dynamic_cast<const Interrupted*>(cause) != nullptr) return conclude("interrupted", "");
    if (cause == nullptr) catch_up_with_baselines(index_, campaign_);
    conclude(cause == nullptr && judge(index_.results()).passed ? "ok" : "failed",
             cause != nullptr ? cause->what() : "");
  }

  /// Throws nothing, because the restore comes after it.
  void end_what_hooks_left() const {
    try {
      if (!campaign_.hooks.empty()) Ledger::read(ledger_.descriptor()).end(Seconds(1));
    } catch (const std::exception& error) {
      log::warning("cannot end the processes that hooks have left: {}", error.what());
    }
  }

  /// `reason` is empty unless the run itself has failed, rather than some of its trials.
  void conclude(const std::string& status, const std::string& reason) {
    if (!begun_) return;
    write_report_or_warn(index_.results(), request_.results);
    if (campaign_.hooks.empty()) return;
    index_.publish_or_warn();
    EnvironmentChanges facts = facts_for_hooks(index_.results(), absolute(request_.results));
    facts.insert({{"IBCCSWEEP_STATUS", status}, {"IBCCSWEEP_REASON", reason}});
    if (!reason.empty()) hooks_.notify(Hook::on_failure, nullptr, facts);
    hooks_.notify(Hook::on_finish, nullptr, facts);
  }

  const RunRequest& request_;
  std::unique_ptr<Claim> claim_;  ///< null for a model
  Campaign campaign_;
  Index index_;
  Ledger ledger_;
  Hooks hooks_;
  bool begun_ = false;
};

}  // namespace

RunOutcome run_campaign(const RunRequest& request) { return CampaignRun(request).run(); }

RunOutcome judge(const Results& results) {
  const auto attempts = results.last_attempts();
  return {tally(results), std::ranges::all_of(attempts, [](const auto& attempt) {
            return !attempt.second->has_failed();
          })};
}

}  // namespace ibccsweep
