#include "sweep/trial_loop.hpp"

#include <bit>

#include "results/analysis/selection.hpp"
#include "results/analysis/standings.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep {
namespace {

/// Returns the words that fit into `width`, and always the last word, which may be the score.
std::string first_words(const std::string& text, std::size_t width) {
  const std::size_t cut = text.rfind(' ', width);
  const std::size_t last = text.rfind(' ');
  return cut == last || cut == std::string::npos ? text
                                                 : text.substr(0, cut) + " ..." + text.substr(last);
}

}  // namespace

TrialLoop::TrialLoop(TrialRunner::Parts parts, Schedule& schedule, Guardian& guardian,
                     SweepPolicy policy)
    : parts_(parts),
      schedule_(schedule),
      guardian_(guardian),
      policy_(std::move(policy)),
      time_limit_(policy_.window_end, policy_.until, parts.cluster, parts.testbed),
      runner_(parts),
      progress_(schedule.left(), parts.index.results().latest().planned_trials) {}

void TrialLoop::run_slots() {
  while (const auto slot = schedule_.next()) {
    time_limit_.begin_trial(progress_.time_per_trial());
    look_ahead(*slot);
    const Trial& trial = run_until_trusted(*slot);
    if (policy_.fail_fast && !trial.passed()) {
      return log::warning("stopping at the first failure, as --fail-fast asks");
    }
    // Checking for drift reads every trial, so it runs only after 1, 2, 4, 8, ... baselines.
    if (slot->baseline && std::has_single_bit(++baselines_run_)) look_for_drift();
  }
  look_for_drift();
}

const Trial& TrialLoop::run_until_trusted(const Slot& slot) {
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    throw_if_interrupted();
    guardian_.ensure_alive();
    const Trial& trial = runner_.run(slot);
    report(trial);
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
    time_limit_.begin_trial(Seconds(0));
  }
}

bool TrialLoop::run() {
  bool is_in_time = false;
  try {
    run_slots();
    is_in_time = true;
  } catch (const TimeIsUp&) {
    if (!time_limit_.is_window()) {
      throw Error("stopping before the time limit of our Slurm job; run the same command to go on");
    }
    log::warning(
        "stopping, to have the fabric back within the window; run the same command to go on");
  }
  stop_at(Deadline::max());  // The time limit applies to trials, and must not stop the restore.
  return is_in_time;
}

void TrialLoop::look_for_drift() {
  const Results& results = parts_.index.results();
  if (drifts_ || results.is_simulated() || parts_.campaign.schedule.baselines.empty()) return;
  for (const std::string& warning : Standings(results).drift()) {
    log::warning("{}", warning);
    drifts_ = true;
  }
}

void TrialLoop::look_ahead(const Slot& slot) {
  Testbed& testbed = parts_.testbed;
  testbed.expect(slot);
  for (announced_ -= std::min<std::size_t>(announced_, 1); announced_ < testbed.lookahead();
       ++announced_) {
    const Slot* later = schedule_.peek(announced_);
    if (later == nullptr) break;
    testbed.expect(*later);
  }
}

void TrialLoop::report(const Trial& trial) {
  if (trial.ran()) progress_.advance();
  if (!policy_.stage.empty() && trial.passed()) {
    if (!passed(next_progress_line_)) return;
    next_progress_line_ = after(Seconds(10));
    return log::info("{}: trial {}", policy_.stage, progress_.text());
  }
  for (const std::string& warning : trial.output_warnings) log::warning("{}", warning);
  std::string line = fmt::format("trial {}, {}: {}{}", trial.number,
                                 first_words(trial.slot.full_label(), 100), kStatuses[trial.status],
                                 first_words(headline(parts_.index.results(), trial), 100));
  if (!trial.passed()) line += ": " + printable(trial.complaint());
  log::write(trial.passed() ? log::Level::info : log::Level::warning,
             fmt::format("{} [{}]", line, progress_.text()));
}

}  // namespace ibccsweep
