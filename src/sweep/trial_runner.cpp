#include "sweep/trial_runner.hpp"

#include "workload/running_workload.hpp"

namespace ibccsweep {

TrialRunner::TrialRunner(Parts parts)
    : parts_(parts),
      results_(absolute(parts.index.directory())),
      shown_base_(parts.campaign.sweep.base.redacted()),
      redact_(parts.campaign.sweep.base.redactor()),
      off_values_(
          parts.campaign.mechanism->values_under(parts.campaign.mechanism->writer.configure_off())),
      current_values_(parts.testbed.current_values()),
      scorer_(parts.campaign, results_) {
  for (const Trial& trial : parts.index.results().trials) scorer_.observe(trial);
}

const Trial& TrialRunner::run(const Slot& slot) {
  Trial trial = parts_.index.open_trial(slot);
  trial.fabric = parts_.testbed.kind();
  trial_start_ = Clock::now();
  try {
    perform(trial);
    // A trial that failed because the disk is full counts as interrupted, so that it is run again.
    if (trial.status != Status::ok) require_free_space(results_);
  } catch (const OutputLost& lost) {
    record_interruption(std::move(trial), lost.what());
    throw Error("stopping: {}; make room there, and run the same command to go on", lost.what());
  } catch (const Untrusted& fault) {
    trial.fail(Status::not_applied, fault.what());
    trial.verified = trial.completed = false;
    trial.counters.clear();
    constexpr std::size_t kMostMismatches = 100;
    trial.mismatches = *fault.mismatches;
    trial.mismatches.resize(std::min(trial.mismatches.size(), kMostMismatches));
    const std::string manager_log = parts_.testbed.manager_log();
    if (!manager_log.empty()) {
      replace_file(results_ / trial.directory() / "opensm.log", manager_log);
    }
  } catch (const ClusterLost& lost) {
    record_interruption(std::move(trial), lost.what());
    throw Error("stopping: {}; run the same command to go on", lost.what());
  } catch (const TimeIsUp&) {
    record_interruption(std::move(trial), "the window closed");
    throw;
  } catch (const Interrupted& interruption) {
    record_interruption(std::move(trial), fmt::format("ended by signal {}", interruption.signal));
    throw;
  }
  trial.reason = redact_(trial.reason);
  return parts_.index.record(std::move(trial));
}

void TrialRunner::record_interruption(Trial trial, const std::string& reason) {
  trial.fail(Status::interrupted, reason);
  trial.verified = trial.completed = false;
  parts_.index.record(std::move(trial));
}

void TrialRunner::perform(Trial& trial) {
  const Setup setup = parts_.campaign.setup(trial.slot);
  if (trial.slot.baseline) note_baseline_values(setup, trial);
  keep_files(setup, results_ / trial.directory());
  if (const auto failure = parts_.hooks.run(Hook::before_trial, &trial)) {
    return trial.fail(Status::failed, *failure);
  }

  Testbed& testbed = parts_.testbed;
  timed(trial, Step::Kind::apply, "apply", [&] { testbed.apply(setup, trial); });
  testbed.watch();
  const auto lengths = run_workloads(trial);
  parts_.cluster.check();  // A workload may have failed because Slurm ended the job.
  timed(trial, Step::Kind::check, "check", [&] { testbed.confirm(trial); });

  if (trial.completed) require_crossing(trial, lengths);
  if (trial.completed) scorer_.assess(trial);
}

/// Fails a trial whose flows went another way than through the fabric.
void TrialRunner::require_crossing(Trial& trial,
                                   const std::map<std::string, Seconds>& lengths) const {
  const PortBytes counted = parts_.testbed.bytes_sent();
  if (!counted) return;
  BytesByHost reported;
  for (const Workload& workload : parts_.campaign.workloads) {
    if (!lengths.contains(workload.foreground())) continue;
    if (workload.has_flows()) {
      const TrafficPlan plan = workload.traffic();
      add_reported_bytes(
          read_file(output_file(workload, results_ / trial.directory(), "out")),
          workload.alongside ? lengths.at(*workload.alongside) : plan.duration / plan.steps(),
          reported);
    } else if (workload.is_launched() &&
               sent_next_to_nothing(parts_.campaign.hosts_of(workload), counted)) {
      note_warning(
          trial,
          fmt::format(
              "the hosts of {} sent next to nothing over this fabric; has it fallen back to TCP?",
              workload.name));
    }
  }

  const auto [failure, doubt] = check_crossing(reported, counted);
  if (!doubt.empty()) note_warning(trial, doubt);
  if (failure.empty()) return;
  trial.fail(Status::failed, failure);
  trial.verified = trial.completed = false;  // so that `reparse` cannot bring its numbers back
}

void TrialRunner::keep_files(const Setup& setup, const Path& directory) const {
  const Path folder = directory / kTrialFiles / "";
  if (!setup.files().empty()) create_directory(folder);
  for (const SideFile& file : setup.files()) write_file(folder / file.name(), file.text);
  write_file(directory / kTrialConfig,
             shown_base_.with(with_files(setup.options(), setup.files(), folder)));
}

void TrialRunner::note_baseline_values(const Setup& setup, Trial& trial) const {
  Values held = trial.slot.baseline == Baseline::cc_off ? off_values_ : current_values_;
  for (const auto& [option, value] : setup.cc.options) {
    held[std::string(kOptionPrefix) + option] = {value, to_number(value)};
  }
  for (const std::string& name : parts_.campaign.sweep.parameter_names()) {
    if (const auto value = find_in(held, name)) trial.baseline_values.emplace(name, *value);
  }
}

std::map<std::string, Seconds> TrialRunner::run_workloads(Trial& trial) {
  WorkloadContext context{parts_.campaign,
                          results_ / trial.directory(),
                          placeholders(parts_.campaign, results_, &trial),
                          parts_.testbed.attachment(),
                          parts_.testbed.map(),
                          nullptr,
                          parts_.cluster.launcher(),
                          parts_.jobs,
                          parts_.cleanup_note};
  SimulatedFlows simulated;
  if (parts_.campaign.simulates()) {
    context.simulate = [&](const Workload& workload) -> const SimulatedWorkload& {
      if (!simulated.contains(workload.name)) {
        simulated = parts_.testbed.simulate(trial.slot, workload.foreground());
      }
      return simulated.at(workload.name);
    };
  }
  Strings notes;
  std::map<std::string, Seconds> lengths;
  Readings so_far;
  try {
    for (const Workload& workload : parts_.campaign.workloads) {
      if (workload.alongside) continue;
      if (!lengths.empty() && scorer_.is_hopeless(trial, so_far)) break;
      timed(trial, Step::Kind::workload, workload.name,
            [&] { lengths[workload.name] = run_workload(workload, context, notes); });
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
void TrialRunner::timed(Trial& trial, Step::Kind kind, const std::string& name,
                        Action action) const {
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

}  // namespace ibccsweep
