#include "report/status_view.hpp"

#include "index/index.hpp"
#include "index/standings.hpp"
#include "report/rows.hpp"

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
  for (const Standing* standing : standings.ranked()) {
    if (standings.is_refuted(*standing)) continue;
    const Slot slot{.point = standing->slot.point, .axes = standing->slot.axes};
    return fmt::format("score {:.4g}, {}", standing->summary().value_or(Summary({0})).mean,
                       slot.full_label());
  }
  return "";
}

}  // namespace

StatusView::StatusView(const Path& directory) {
  // In this order, a run that has just ended is seen with all of its trials.
  const auto holder = holder_of(directory);
  const Results results = read_results(directory);
  name = results.latest().name;
  tally = ibccsweep::tally(results);
  planned = results.latest().planned_trials;
  simulated = results.is_simulated();
  verified = results.is_verified();
  lacks_verification = results.lacks_verification();
  leader = leader_of(results);
  for (const auto& [key, trial] : results.last_attempts()) {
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

std::string to_text(const StatusView& view, std::size_t width) {
  std::string state(kRunStates[view.state]);
  if (view.left) state += ", about " + format_duration(*view.left) + " left";
  if (!view.writer.empty()) state += " (" + view.writer + ')';
  if (view.state == RunState::stopped || view.state == RunState::killed) {
    state += "; run it again to go on";
  }
  std::vector<std::pair<std::string, std::string>> pairs{{"state", state}, {"trials", view.tally}};
  if (!view.last.empty()) pairs.emplace_back("last", view.last);
  if (!view.leader.empty()) pairs.emplace_back("leader", view.leader);
  const std::string whole =
      fmt::format("{}{}{}\n{}", printable(view.name), view.simulated ? " (simulated)" : "",
                  view.lacks_verification ? " (not verified)" : "", to_text(pairs));
  std::string text;
  for (const auto line : words(whole, "\n")) text += shortened(std::string(line), width) + '\n';
  return text;
}

}  // namespace ibccsweep
