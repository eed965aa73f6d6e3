#include "run/sweep.hpp"

#include <bit>
#include <csignal>

#include "campaign/dialect.hpp"
#include "index/standings.hpp"
#include "report/rows.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"
#include "workload/runner.hpp"

namespace ibccsweep {
namespace {

constexpr int kAttempts = 3;
constexpr std::size_t kMostMismatches = 100;

}  // namespace

Sweep::Sweep(Parts parts, SweepPolicy policy)
    : parts_(parts),
      policy_(policy),
      results_(absolute(parts.index.directory())),
      shown_base_(parts.campaign.base.redacted()),
      redact_(parts.campaign.base.redactor()),
      current_values_(parts.testbed.current_values()),
      assessor_(parts.campaign, results_),
      progress_(parts.schedule.left(), parts.index.results().latest().planned_trials) {
  if (const auto end = hard_end()) {
    margin_ = std::min<Seconds>(kCleanupTimeout, (*end - Clock::now()) / 10);
  }
  for (const Trial& trial : parts.index.results().trials) assessor_.observe(trial);
}

void Sweep::run() {
  try {
    run_slots();
  } catch (const Interrupted& interruption) {
    if (interruption.signal != SIGALRM) throw;
    if (hard_end() != policy_.window_end) {
      throw Error("stopping before the time limit of our Slurm job; run the same command to go on");
    }
    log::warning(
        "stopping, to have the fabric back within the window; run the same command to go on");
  }
  interrupt_at(Deadline::max());  // the last call was for trials only
}

void Sweep::run_slots() {
  while (const auto slot = parts_.schedule.next()) {
    if (after(progress_.time_per_trial()) > last_call()) throw Interrupted(SIGALRM);
    look_ahead(*slot);
    const Trial& trial = run_until_trusted(*slot);
    if (policy_.fail_fast && !trial.passed()) return log::warning("stopping at the first failure");
    // Each look goes through all trials, so they grow rarer.
    if (slot->baseline && std::has_single_bit(++baselines_run_)) look_for_drift();
  }
  look_for_drift();
}

void Sweep::look_for_drift() {
  const Results& results = parts_.index.results();
  if (drifts_ || results.is_simulated() || parts_.campaign.baselines.empty()) return;
  for (const std::string& warning : Standings(results).drift()) {
    log::warning("{}", warning);
    drifts_ = true;
  }
}

void Sweep::look_ahead(const Slot& slot) {
  Testbed& testbed = parts_.testbed;
  testbed.expect(slot);
  for (announced_ -= std::min<std::size_t>(announced_, 1); announced_ < testbed.lookahead();
       ++announced_) {
    const Slot* later = parts_.schedule.peek(announced_);
    if (later == nullptr) break;
    testbed.expect(*later);
  }
}

std::optional<Deadline> Sweep::hard_end() const {
  const auto limit = parts_.cluster.time_limit();
  return limit && (!policy_.window_end || limit < policy_.window_end) ? limit : policy_.window_end;
}

Deadline Sweep::last_call() const {
  const auto end = hard_end();
  if (!end) return Deadline::max();
  return *end - std::chrono::ceil<Clock::duration>(parts_.testbed.time_to_restore() + margin_);
}

const Trial& Sweep::run_until_trusted(const Slot& slot) {
  for (int attempt = 1;; ++attempt) {
    const Trial& trial = run_trial(slot);
    parts_.hooks.notify(Hook::after_trial, &trial);
    if (!trial.passed()) parts_.hooks.notify(Hook::on_failure, &trial);
    if (const auto alarm = parts_.hooks.run(Hook::guard, &trial)) {
      throw Error("stopping: {}", *alarm);
    }
    if (trial.status != Status::not_applied) return trial;
    if (attempt == kAttempts || policy_.fail_fast) {
      throw Error(
          "stopping after {} at {}, whose settings did not reach the fabric or stay on it: {}",
          counted(attempt, "attempt"), slot.label(), trial.reason);
    }
  }
}

const Trial& Sweep::run_trial(const Slot& slot) {
  interrupt_at(last_call());
  throw_if_interrupted();
  parts_.guardian.ensure_alive();
  Trial trial = parts_.index.open_trial(slot);
  trial.fabric = parts_.testbed.kind();
  trial_start_ = Clock::now();
  try {
    perform(trial);
    // A workload or hook that failed for want of space must get another turn.
    if (trial.status != Status::ok) require_free_space(results_);
  } catch (const OutputLost& lost) {
    record_interruption(std::move(trial), lost.what());
    throw Error("stopping: {}; make room there, and run the same command to go on", lost.what());
  } catch (const Untrusted& fault) {
    trial.fail(Status::not_applied, fault.what());
    trial.verified = trial.completed = false;
    trial.counters.clear();
    trial.mismatches = *fault.mismatches;
    trial.mismatches.resize(std::min(trial.mismatches.size(), kMostMismatches));
    const std::string manager_log = parts_.testbed.manager_log();
    if (!manager_log.empty()) {
      replace_file(results_ / trial.directory() / "opensm.log", manager_log);
    }
  } catch (const ClusterLost& lost) {
    record_interruption(std::move(trial), lost.what());
    throw Error("stopping: {}; run the same command to go on", lost.what());
  } catch (const Interrupted& interruption) {
    record_interruption(std::move(trial),
                        interruption.signal == SIGALRM
                            ? "the window closed"
                            : fmt::format("ended by signal {}", interruption.signal));
    throw;
  }
  trial.reason = redact_(trial.reason);
  if (trial.ran()) progress_.advance();
  const Trial& recorded = parts_.index.record(std::move(trial));
  report(recorded);
  return recorded;
}

void Sweep::record_interruption(Trial trial, const std::string& reason) {
  trial.fail(Status::interrupted, reason);
  trial.verified = trial.completed = false;
  parts_.index.record(std::move(trial));
}

void Sweep::perform(Trial& trial) {
  const Setup setup = Setup::of(parts_.campaign, trial.slot);
  if (trial.slot.baseline) note_baseline_values(setup, trial);
  keep_files(setup, results_ / trial.directory());
  if (const auto failure = parts_.hooks.run(Hook::before_trial, &trial)) {
    return trial.fail(Status::failed, *failure);
  }

  Testbed& testbed = parts_.testbed;
  timed(trial, Step::Kind::apply, "apply", [&] { testbed.apply(setup, trial); });
  testbed.watch();
  const auto lengths = run_workloads(trial);
  parts_.cluster.check();  // also after a failure, which may not be the workload's own
  timed(trial, Step::Kind::check, "check", [&] { testbed.confirm(trial); });

  if (trial.completed) require_crossing(trial, lengths);
  if (trial.completed) assessor_.assess(trial);
}

/// Fails a trial whose flows went another way than through the fabric.
void Sweep::require_crossing(Trial& trial, const std::map<std::string, Seconds>& lengths) const {
  const PortBytes counted = parts_.testbed.bytes_sent();
  if (!counted) return;
  const auto note = [&](const std::string& text) {
    log::warning("{}", text);
    trial.notes.push_back(text);
  };
  BytesByHost reported;
  for (const Workload& workload : parts_.campaign.workloads) {
    if (workload.has_flows()) {
      const TrafficPlan plan = workload.traffic();
      add_reported_bytes(
          read_file(output_file(workload, results_ / trial.directory(), "out")),
          workload.alongside ? lengths.at(*workload.alongside) : plan.duration / plan.steps(),
          reported);
    } else if (workload.is_launched() &&
               sent_next_to_nothing(parts_.campaign.hosts_of(workload), counted)) {
      note(fmt::format(
          "the hosts of {} sent next to nothing over this fabric; has it fallen back to TCP?",
          workload.name));
    }
  }

  const auto [failure, doubt] = check_crossing(reported, counted);
  if (!doubt.empty()) note(doubt);
  if (failure.empty()) return;
  trial.fail(Status::failed, failure);
  trial.verified = trial.completed = false;  // so that `reparse` cannot bring its numbers back
}

void Sweep::keep_files(const Setup& setup, const Path& directory) const {
  const Path folder = directory / kTrialFiles / "";
  if (!setup.files.empty()) create_directory(folder);
  for (const SideFile& file : setup.files) write_file(folder / file.name(), file.text);
  write_file(directory / kTrialConfig,
             shown_base_.with(with_files(setup.config_changes(), setup.files, folder)));
}

void Sweep::note_baseline_values(const Setup& setup, Trial& trial) const {
  for (const auto& [option, value] : setup.options) {
    if (option == nvidia::kSwitch) {
      trial.baseline_values.emplace(kNvidiaSwitchParameter, Value{value, to_number(value)});
    }
  }
  const bool off = trial.slot.baseline == Baseline::cc_off;
  const Values& held = off ? off_values_ : current_values_;
  for (const std::string& name : parts_.campaign.parameter_names()) {
    if (const auto value = find_in(held, name)) trial.baseline_values.emplace(name, *value);
  }
}

std::map<std::string, Seconds> Sweep::run_workloads(Trial& trial) {
  Stage stage{parts_.campaign,
              results_ / trial.directory(),
              placeholders(parts_.campaign, results_, &trial),
              parts_.testbed.attachment(),
              parts_.testbed.map(),
              nullptr,
              parts_.cluster.launcher(),
              parts_.ledger,
              parts_.cleanup_note};
  SimulatedFlows simulated;
  if (parts_.campaign.simulates()) {
    stage.simulate = [&](const Workload& workload) -> const SimulatedWorkload& {
      if (simulated.empty()) simulated = parts_.testbed.simulate(trial.slot);
      return simulated.at(workload.name);
    };
  }
  Strings notes;
  std::map<std::string, Seconds> lengths;
  try {
    for (const Workload& workload : parts_.campaign.workloads) {
      if (workload.alongside) continue;
      timed(trial, Step::Kind::workload, workload.name,
            [&] { lengths[workload.name] = run_workload(workload, stage, notes); });
    }
    trial.completed = true;
  } catch (const WorkloadFailure& failure) {
    if (failure.kind == WorkloadFailure::Kind::abandoned) throw ClusterLost(failure.what());
    trial.fail(failure.kind == WorkloadFailure::Kind::timed_out ? Status::timeout : Status::failed,
               failure.what());
  }
  for (const std::string& note : notes) trial.notes.push_back(redact_(note));
  return lengths;
}

template <typename Action>
void Sweep::timed(Trial& trial, Step::Kind kind, const std::string& name, Action action) const {
  const auto since_start = [&] {
    return std::chrono::round<std::chrono::microseconds>(Clock::now() - trial_start_);
  };
  const auto start = since_start();
  const auto finish = [&] { trial.steps.push_back({kind, name, start, since_start() - start}); };
  try {
    action();
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

void Sweep::report(const Trial& trial) const {
  for (const std::string& warning : trial.output_warnings) {
    if (!warning.ends_with(kUnsettledWarning)) log::warning("{}", warning);  // those are counted
  }
  std::string line = fmt::format("trial {}, {}", trial.number, trial.slot.full_label());
  line += fmt::format(": {}{}", kStatuses[trial.status], headline(parts_.index.results(), trial));
  if (!trial.passed()) line += ": " + printable(trial.complaint());
  log::write(trial.passed() ? log::Level::info : log::Level::warning,
             fmt::format("{} [{}]", line, progress_.text()));
}

}  // namespace ibccsweep
