#include "index/results.hpp"

#include <set>

namespace ibccsweep {

bool Results::is_simulated() const {
  return std::ranges::any_of(runs, [](const Run& run) { return run.facts.contains("model"); });
}

Strings Results::metric_names() const {
  Strings names = latest().metrics;
  std::set<std::string> seen(names.begin(), names.end());
  for (const Trial& trial : trials) {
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

}  // namespace ibccsweep
