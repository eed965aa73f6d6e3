#include "support/process/process_tree.hpp"

#include <unistd.h>

#include <csignal>
#include <map>
#include <set>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace ibccsweep {
namespace {

struct Process {
  pid_t parent = 0;
  pid_t session = 0;
  std::string birth;
};

pid_t to_pid(std::string_view text) { return static_cast<pid_t>(to_unsigned(text).value_or(0)); }

std::optional<Process> read_process(pid_t id) {
  const auto stat = try_read_file(fmt::format("/proc/{}/stat", id));
  if (!stat) return std::nullopt;
  // The fields of proc(5) are split from the third on, since the name may hold any character.
  const auto fields = words(std::string_view(*stat).substr(stat->rfind(')') + 1));
  if (fields.size() < 20) return std::nullopt;
  const bool dead = (fields[0] == "Z" || fields[0] == "X") && to_pid(fields[17]) <= 1;  // threads
  if (dead) return std::nullopt;
  return Process{to_pid(fields[1]), to_pid(fields[3]), std::string(fields[19])};
}

bool bears(pid_t id, const std::string& mark) {
  const auto entries = try_read_file(fmt::format("/proc/{}/environ", id));
  return entries && (entries->starts_with(mark) || entries->find('\0' + mark) != std::string::npos);
}

/// Returns the members that are alive, and adds the id and birth of each to `known`.
std::vector<pid_t> survey(const ProcessTree& tree, std::map<pid_t, std::string>& known) {
  std::map<pid_t, Process> table;
  std::multimap<pid_t, pid_t> children;
  std::vector<pid_t> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t id = to_pid(entry.path().filename().native());
    const auto process = id == 0 || id == ::getpid() ? std::nullopt : read_process(id);
    if (!process || (process->session == 0 && process->parent == 2)) continue;  // kernel threads
    table.emplace(id, *process);
    const auto seen = known.find(id);
    if ((seen != known.end() && seen->second == process->birth) ||
        contains(tree.sessions, process->session) || (!tree.mark.empty() && bears(id, tree.mark))) {
      found.push_back(id);
    } else {
      children.emplace(process->parent, id);
    }
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    known[found[i]] = table.at(found[i]).birth;
    for (auto [child, last] = children.equal_range(found[i]); child != last; ++child) {
      found.push_back(child->second);
    }
  }
  return found;
}

}  // namespace

std::vector<pid_t> ProcessTree::members() const {
  std::map<pid_t, std::string> known;
  return survey(*this, known);
}

void ProcessTree::end(Seconds grace) const {
  constexpr Seconds kGiveUpAfter{2};  // on a process that is stuck in a driver, or not ours to kill
  constexpr Seconds kTimeForFarSides{6};
  const Uninterruptible shield;
  const Deadline far_sides = after(kTimeForFarSides);
  for (const Backoff backoff; const pid_t id : watched) {
    while (process_birth(id) && !passed(far_sides)) backoff.pause();
  }

  const Deadline patience = after(grace);
  const Deadline last = after(grace + kGiveUpAfter);
  std::map<pid_t, std::string> known;
  std::set<pid_t> asked;
  for (const Backoff backoff; !passed(last); backoff.pause()) {
    const auto alive = survey(*this, known);
    if (alive.empty()) return;
    for (const pid_t id : alive) {
      if (passed(patience)) {
        ::kill(id, SIGKILL);
      } else if (asked.insert(id).second) {  // a second SIGTERM makes mpirun drop its clean-up
        ::kill(id, SIGTERM);
      }
    }
  }
}

std::optional<std::string> process_birth(pid_t id) {
  const auto process = read_process(id);
  if (!process) return std::nullopt;
  const std::string boot = try_read_file("/proc/sys/kernel/random/boot_id").value_or("");
  return fmt::format("{}+{}", trim(boot), process->birth);
}

bool is_newest_process(pid_t id) {
  const std::string load = try_read_file("/proc/loadavg").value_or("");
  const auto fields = words(load);
  return !fields.empty() && to_pid(fields.back()) == id;
}

}  // namespace ibccsweep
