#include "results/analysis/run_status.hpp"

#include "results/analysis/selection.hpp"
#include "results/analysis/standings.hpp"
#include "results/index/index.hpp"

namespace ibccsweep {
namespace {

std::optional<Seconds> pace_of(const Results& results) {
  const auto first = std::ranges::find(results.trials, results.runs.size(), &Trial::run);
  if (first == results.trials.end()) return std::nullopt;
  const auto start = parse_timestamp(first->started);
  const auto last = parse_timestamp(results.trials.back().started);
  if (!start || !last) return std::nullopt;
  return ((*last - *start) + results.trials.back().length()) / (results.trials.end() - first);
}

std::string leader_of(const Results& results) {
  const Standings standings(results);
  const auto contenders = standings.contenders();
  if (contenders.empty()) return "";
  const Standing& leader = *contenders.front();
  const Slot slot{.point = leader.slot.point, .axes = leader.slot.axes};
  return fmt::format("score {:.4g}{}, {}", leader.summary().value_or(Summary({0})).mean,
                     leader.is_unsettled() ? " (not settled)" : "", slot.full_label());
}

}  // namespace

RunStatus::RunStatus(const Path& directory) {
  // The lock is read before the log, so that a run that has just ended is seen with all its trials.
  const auto holder = holder_of(directory);
  const Results results = read_results(directory);
  name = results.latest().name;
  tally = ibccsweep::tally(results);
  planned = results.latest().planned_trials;
  simulated = results.is_simulated();
  verified = results.is_verified();
  lacks_verification = results.lacks_verification();
  stand_in = results.had_stand_in();
  leader = leader_of(results);
  for (const Trial* trial : results.current_trials()) {
    if (trial->ran()) ++done;
    if (trial->has_failed()) ++failed;
  }
  if (!results.trials.empty()) {
    const Trial& trial = results.trials.back();
    last = fmt::format("{}, trial {}, {}", kStatuses[trial.status], trial.number,
                       trial.slot.full_label());
    if (!trial.passed()) last += ": " + trial.complaint();
  }
  if (done >= planned) state = RunState::finished;
  if (!holder) return;
  writer = holder->name;
  state = holder->state == Holder::State::dead ? RunState::killed : RunState::running;
  if (const auto pace = pace_of(results); pace && state == RunState::running && done < planned) {
    left = *pace * static_cast<double>(planned - done);
  }
}

}  // namespace ibccsweep
