#include "report/html/page_details.hpp"

#include <map>
#include <set>

#include "cc/registry/registry.hpp"
#include "support/secrets.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kRoomForOutput = 1'200'000;  // bytes, for all trials together
constexpr std::size_t kMostTrials = 400;
constexpr std::size_t kMostDetailedTrials = 4000;

/// Returns both ends of a long file, since the result tends to be at one and the cause of a failure
/// at the other.
std::string excerpt(const Path& file) {
  constexpr std::size_t kEnd = 12'000;
  const std::uintmax_t size = file_size(file);
  if (size <= 2 * kEnd) return read_file(file, 2 * kEnd);
  std::string tail = read_part(file, size - kEnd, kEnd);
  // Only whole lines are kept, because a key that is cut off from its name would not be redacted.
  std::string head = read_file(file, kEnd);
  if (const auto end = head.rfind('\n'); end != std::string::npos) head.erase(end);
  tail.erase(0, tail.find('\n') + 1);
  return fmt::format("{}\n[... {} bytes left out ...]\n{}", head,
                     grouped(size - head.size() - tail.size()), tail);
}

/// Returns the text of a trial's files, by file name and without keys.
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
    if (trial.slot.baseline && each->has_policy_file()) {
      add(Path(kTrialFiles) / each->policy_file().name());
    }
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

Strings warnings_in(const Trial& trial) {
  Strings warnings = trial.notes;
  std::ranges::move(trial.warnings(), std::back_inserter(warnings));
  for (const std::string& constraint : trial.violations) {
    warnings.push_back("does not meet " + constraint);
  }
  for (const Mismatch& mismatch : trial.mismatches) warnings.push_back(mismatch.text());
  return warnings;
}

/// Returns the whole lines within the last MiB of the file.
std::string end_of(const Path& file) {
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  const std::uintmax_t size = file_size(file);
  if (size <= kMostBytes) return read_file(file, kMostBytes);
  std::string text = read_part(file, size - kMostBytes, kMostBytes);
  return text.erase(0, text.find('\n') + 1);
}

/// Returns null unless `line` is an error, or is about a restore.
Json event_in(std::string_view line) {
  constexpr std::size_t kTimeLength = std::string_view("2026-01-31 23:59:59").size();
  constexpr std::size_t kLevelStart = kTimeLength + std::string_view(".000 ").size();
  constexpr std::size_t kLongestLine = 2000;
  const std::size_t colon = line.find(": ", kLevelStart);
  if (colon == std::string_view::npos) return nullptr;
  const std::string_view level = line.substr(kLevelStart, colon - kLevelStart);
  const std::string_view text = line.substr(colon + 2);
  if (level != "error" && !(level == "info" && text.starts_with("restor"))) return nullptr;
  return Json::array(
      {line.substr(0, kTimeLength), level, Redactor()(std::string(text)).substr(0, kLongestLine)});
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

Json warnings_of(const Results& results, const std::vector<const Trial*>& first) {
  constexpr std::size_t kMostBytes = 600'000;
  Json lists = Json::array();
  std::map<Strings, std::size_t> known;
  std::size_t bytes = 0;
  const auto place_of = [&](const Trial& trial) {
    Strings warnings = warnings_in(trial);
    if (bytes > kMostBytes && !warnings.empty() && !known.contains(warnings)) {
      warnings = {
          "this page has no room for the warnings of this trial; `ibccsweep show` has them"};
    }
    const auto [found, is_new] = known.try_emplace(std::move(warnings), lists.size());
    if (is_new) bytes += size_in_page(lists.emplace_back(found->first));
    return found->second;
  };
  for (const Trial* trial : first) place_of(*trial);
  Json places = Json::array();
  Json unsettled = Json::array();
  for (const Trial& trial : results.trials) {
    places.push_back(place_of(trial));
    unsettled.push_back(static_cast<int>(trial.is_unsettled()));
  }
  return {{"lists", std::move(lists)},
          {"places", std::move(places)},
          {"unsettled", std::move(unsettled)}};
}

Json run_events(const Path& directory) {
  constexpr std::size_t kMostEvents = 50;
  Json events = Json::array();
  const Path file = directory / "run.log";
  if (!is_own_file(file)) return events;
  std::string log;
  try {
    log = end_of(file);
  } catch (const std::runtime_error& error) {
    events.push_back(Json::array({"", "error", error.what()}));
  }
  for (const auto line : split(log, '\n')) {
    if (Json event = event_in(line); !event.is_null()) events.push_back(std::move(event));
    if (events.size() > kMostEvents) events.erase(0);
  }
  return events;
}

}  // namespace ibccsweep
