#include "report/html/page_details.hpp"

#include <set>

#include "cc/registry/registry.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kRoomForOutput = 1'200'000;  // bytes, for all trials together
constexpr std::size_t kMostTrials = 400;
constexpr std::size_t kMostDetailedTrials = 4000;

/// Both ends of a long file, since the result tends to be at one and the cause of a failure at the
/// other.
std::string excerpt(const Path& file) {
  constexpr std::size_t kEnd = 12'000;
  const std::uintmax_t size = file_size(file);
  if (size <= 2 * kEnd) return read_file(file, 2 * kEnd);
  std::string tail = read_part(file, size - kEnd, kEnd);
  // By whole lines, or a key could lose the name that it is known by.
  std::string head = read_file(file, kEnd);
  if (const auto end = head.rfind('\n'); end != std::string::npos) head.erase(end);
  tail.erase(0, tail.find('\n') + 1);
  return fmt::format("{}\n[... {} bytes left out ...]\n{}", head,
                     grouped(size - head.size() - tail.size()), tail);
}

/// By name.
Json files_of(const Run& run, const Trial& trial, const Path& directory) {
  const Redactor redact;
  Json files = Json::object();
  const auto add = [&](const std::string& name) {
    try {
      if (is_own_file(directory / name)) files[name] = redact(excerpt(directory / name));
    } catch (const std::runtime_error& error) {
      files[name] = error.what();
    }
  };
  for (const Occupation& each : run.occupations) {
    for (const char* ending : {".out", ".err", ".cleanup"}) add(each.workload + ending);
  }
  add("opensm.log");
  add("verify.log");
  if (std::error_code ignored; is_symlink(directory / kTrialFiles, ignored)) return files;
  for (const SideFile& file : render_files(run.definition, {})) {
    add(Path(kTrialFiles) / file.name());
  }
  // A point's policy is among the page's configs.
  for (const Mechanism* each : mechanisms()) {
    if (trial.slot.baseline && each->has_policy_file())
      add(Path(kTrialFiles) / each->policy_file().name());
  }
  return files;
}

/// One trial of each point comes before the repeats of any.
std::vector<const Trial*> by_turns(const std::vector<const Standing*>& standings) {
  std::vector<std::pair<std::size_t, const Trial*>> turns;
  for (const Standing* standing : standings) {
    for (std::size_t turn = 0; const Trial* trial : standing->trials) {
      turns.emplace_back(turn++, trial);
    }
  }
  std::ranges::stable_sort(turns, {}, [](const auto& turn) { return turn.first; });
  std::vector<const Trial*> trials;
  for (const auto& [turn, trial] : turns) trials.push_back(trial);
  return trials;
}

std::array<std::vector<const Trial*>, 3> queues_of(const Results& results,
                                                   const Standings& standings,
                                                   const Standing* winner) {
  std::vector<const Standing*> leaders = standings.ranked();
  if (winner != nullptr) leaders.insert(leaders.begin(), winner);
  for (const auto& [point, standing] : standings.points) {
    if (!standing.feasible() || !standing.summary()) leaders.push_back(&standing);
  }
  std::vector<const Standing*> baselines;
  for (const auto& [key, standing] : standings.baselines) baselines.push_back(&standing);
  std::vector<const Trial*> failures;
  for (const Trial& trial : results.trials) {
    if (!trial.passed()) failures.push_back(&trial);
  }
  return {by_turns(leaders), by_turns(baselines), failures};
}

}  // namespace

bool is_own_file(const Path& file) {
  std::error_code ignored;
  return is_regular_file(symlink_status(file, ignored)) && !is_empty(file, ignored);
}

std::size_t size_in_page(const Json& json) {
  const std::string text = dump(json, -1);
  return text.size() + (5 * std::ranges::count(text, '<'));
}

std::vector<const Trial*> trials_by_interest(const Results& results, const Standings& standings,
                                             const Standing* winner) {
  const auto queues = queues_of(results, standings, winner);
  std::vector<const Trial*> chosen;
  std::set<const Trial*> seen;
  for (std::size_t turn = 0; turn <= kMostDetailedTrials; ++turn) {
    for (const auto& queue : queues) {
      if (turn < queue.size() && seen.insert(queue[turn]).second) chosen.push_back(queue[turn]);
    }
  }
  chosen.resize(std::min(chosen.size(), kMostDetailedTrials));
  return chosen;
}

Json raw_output_of(const std::vector<const Trial*>& trials, const Run& run, const Path& directory) {
  constexpr std::size_t kAlways = 3;  // the winner, a baseline and a failure
  Json all = Json::object();
  std::size_t bytes = 0;
  for (const Trial* trial : trials) {
    if (all.size() >= kMostTrials || (all.size() >= kAlways && bytes > kRoomForOutput)) break;
    const Json& files = all[std::to_string(trial->number)] =
        files_of(run, *trial, directory / trial->directory());
    bytes += size_in_page(files);
  }
  return all;
}

}  // namespace ibccsweep
