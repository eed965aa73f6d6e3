#include "results/index/results.hpp"

#include <sys/utsname.h>

#include <set>

#include "results/index/attempts.hpp"
#include "support/environment.hpp"
#include "support/sql/sqlite.hpp"

namespace ibccsweep {

bool Results::is_simulated() const {
  return std::ranges::any_of(runs, [](const Run& run) { return run.facts.contains("model"); });
}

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
  std::set<std::string> seen(names.begin(), names.end());
  const Values* last = nullptr;
  const auto name_of = &Values::value_type::first;
  for (const Trial& trial : trials) {
    // Most trials have the metrics of the one before.
    if (last != nullptr && std::ranges::equal(trial.metrics, *last, {}, name_of, name_of)) continue;
    last = &trial.metrics;
    for (const auto& [name, value] : trial.metrics) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

std::map<std::string, const Trial*> Results::last_attempts() const {
  std::map<std::string, const Trial*> attempts;
  for (const Trial& trial : trials) attempts[trial.slot.key()] = &trial;
  return attempts;
}

std::set<const Trial*> Results::earlier_attempts() const {
  std::set<const Trial*> earlier;
  for (std::size_t place = 0; const Attempt attempt : attempts_of(*this)) {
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
