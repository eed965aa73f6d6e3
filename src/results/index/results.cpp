#include "results/index/results.hpp"

#include <sys/utsname.h>

#include <unordered_map>
#include <unordered_set>

#include "support/environment.hpp"
#include "support/sql/sqlite.hpp"

namespace ibccsweep {

bool Results::is_simulated() const { return std::ranges::any_of(runs, &Run::is_simulated); }

bool Results::had_stand_in() const {
  return std::ranges::any_of(runs, [](const Run& run) { return run.facts.contains("stand_in"); });
}

bool Results::lacks_verification() const {
  return std::ranges::any_of(trials, [](const Trial& trial) {
    return trial.status == Status::ok && trial.fabric != FabricKind::model && !trial.verified;
  });
}

bool Results::is_verified() const {
  return !lacks_verification() && std::ranges::any_of(trials, &Trial::verified);
}

Strings Results::metric_names() const {
  Strings names = latest().metrics;
  std::unordered_set<std::string_view> seen(latest().metrics.begin(), latest().metrics.end());
  for (const Trial& trial : trials) {
    for (const auto& [name, value] : trial.metrics) {
      if (seen.insert(name).second) names.emplace_back(name);
    }
  }
  return names;
}

std::vector<Attempt> Results::attempts() const {
  struct History {
    Attempt* last = nullptr;
    bool has_run = false;
  };
  std::unordered_map<std::string, History> slots(trials.size());
  std::vector<Attempt> all(trials.size());
  for (std::size_t place = 0; const Trial& trial : trials) {
    History& slot = slots[trial.slot.key()];
    if (slot.last != nullptr) slot.last->is_last = false;
    all[place] = {.is_last = true, .is_first_to_run = trial.ran() && !slot.has_run};
    slot = {&all[place++], slot.has_run || trial.ran()};
  }
  return all;
}

std::vector<const Trial*> Results::current_trials() const {
  std::vector<const Trial*> current;
  for (std::size_t place = 0; const Attempt attempt : attempts()) {
    if (attempt.is_last) current.push_back(&trials[place]);
    ++place;
  }
  return current;
}

std::map<std::string, const Trial*> Results::last_attempts() const {
  std::map<std::string, const Trial*> last;
  for (const Trial& trial : trials) last[trial.slot.key()] = &trial;
  return last;
}

std::set<const Trial*> Results::earlier_attempts() const {
  std::set<const Trial*> earlier;
  for (std::size_t place = 0; const Attempt attempt : attempts()) {
    if (!attempt.is_last) earlier.insert(&trials[place]);
    ++place;
  }
  return earlier;
}

Facts facts_of_this_moment() {
  utsname system{};
  ::uname(&system);
  return {{"started", format_timestamp(std::chrono::system_clock::now())},
          {"host", host_name()},
          {"user", user_name()},
          {"kernel", &system.release[0]},
          {"ibccsweep", IBCCSWEEP_VERSION},
          {"sqlite", sqlite_version()}};
}

}  // namespace ibccsweep
