#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "report/html/page_data.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kRoom = 1'800'000;  // bytes, for all trials together
constexpr std::size_t kMostTrials = 400;

/// Both ends of a long file, since the result tends to be at one and the cause of a failure at the
/// other.
std::string excerpt(const Path& file) {
  constexpr std::size_t kEnd = 12'000;
  const std::uintmax_t size = file_size(file);
  if (size <= 2 * kEnd) return read_file(file, 2 * kEnd);
  std::string tail(kEnd, ' ');
  if (::pread(open_file(file, O_RDONLY).get(), tail.data(), kEnd, static_cast<off_t>(size - kEnd)) <
      0) {
    throw_errno("cannot read " + file.string());
  }
  // By whole lines, or a key could lose the name that it is known by.
  std::string head = read_file(file, kEnd);
  if (const auto end = head.rfind('\n'); end != std::string::npos) head.erase(end);
  tail.erase(0, tail.find('\n') + 1);
  return fmt::format("{}\n[... {} bytes left out ...]\n{}", head,
                     grouped(size - head.size() - tail.size()), tail);
}

/// Not through a link: a job's owner could make root publish any file.
bool is_own_file(const Path& file) {
  std::error_code ignored;
  return is_regular_file(symlink_status(file, ignored)) && !is_empty(file, ignored);
}

void add_flows(const std::string& workload, const Path& file, Json& details) {
  constexpr std::size_t kMostFlows = 40;
  constexpr std::size_t kLongestReport = 32 << 20;
  if (read_file(file, 4096).find("ibccsweep-flows ") == std::string::npos) return;
  const BenchmarkOutput output = find_format("flows").parse(read_file(file, kLongestReport));
  const auto as_json = [&](const Values& row, std::string_view fields) {
    Json json{{"workload", workload}};
    for (const auto field : words(fields)) json[std::string(field)] = from(find_in(row, field));
    return json;
  };
  // Of many flows, an even sample, with the first of each group.
  const std::size_t stride = (output.rows.size() + kMostFlows - 1) / kMostFlows;
  std::set<std::string> groups;
  for (std::size_t i = 0; i < output.rows.size(); ++i) {
    if (groups.insert(output.rows[i].at("group").text).second || i % stride == 0) {
      details["flows"].push_back(
          as_json(output.rows[i], "group from to gbps interval_s series_gbps"));
    }
  }
  details["all_flows"] = details.value("all_flows", std::size_t{0}) + output.rows.size();
  for (const Values& port : output.ports) {
    details["ports"].push_back(as_json(port, "from to wait_us busy"));
  }
}

void add_files(const Run& run, const Path& directory, Json& details) {
  const Redactor redact;
  const auto add = [&](const std::string& name) {
    if (is_own_file(directory / name)) details["files"][name] = redact(excerpt(directory / name));
  };
  for (const Occupation& each : run.occupations) {
    for (const char* ending : {".out", ".err", ".cleanup"}) add(each.workload + ending);
    const Path output = directory / (each.workload + ".out");
    if (is_own_file(output)) add_flows(each.workload, output, details);
  }
  add("opensm.log");
  add("verify.log");
  if (std::error_code ignored; is_symlink(directory / kTrialFiles, ignored)) return;
  for (const SideFile& file : render_files(run.definition, {})) {
    add(Path(kTrialFiles) / file.name());
  }
}

Json details_of(const Trial& trial, const Run& run, const Path& directory) {
  Json details{{"files", Json::object()}, {"flows", Json::array()}, {"ports", Json::array()}};
  Strings notes = trial.notes;
  notes.insert(notes.end(), trial.output_warnings.begin(), trial.output_warnings.end());
  for (const std::string& constraint : trial.violations) {
    notes.push_back("does not meet " + constraint);
  }
  for (const Mismatch& mismatch : trial.mismatches) notes.push_back(mismatch.text());
  for (const PortActivity& port : trial.hottest_ports) {
    details["ports"].push_back({{"from", port.from},
                                {"to", port.to},
                                {"xmit_wait", port.xmit_wait},
                                {"xmit_bytes", port.xmit_bytes},
                                {"xmit_discards", port.xmit_discards}});
  }
  try {
    add_files(run, directory / trial.directory(), details);
  } catch (const std::runtime_error& error) {
    notes.emplace_back(error.what());
  }
  details["notes"] = notes;
  return details;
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

Json trial_details(const Results& results, const Standings& standings, const Standing* winner,
                   const Path& directory) {
  const auto queues = queues_of(results, standings, winner);
  Json all = Json::object();
  std::size_t bytes = 0;
  for (std::size_t turn = 0; turn <= kMostTrials; ++turn) {
    for (const auto& queue : queues) {
      if (turn >= queue.size() || all.size() >= kMostTrials || (turn > 0 && bytes > kRoom)) {
        continue;
      }
      const std::string number = std::to_string(queue[turn]->number);
      if (all.contains(number)) continue;
      const Json& details = all[number] = details_of(*queue[turn], results.latest(), directory);
      const std::string text = dump(details, -1);
      bytes += text.size() + (5 * std::ranges::count(text, '<'));  // as the page will spell it
    }
  }
  return all;
}

}  // namespace ibccsweep
