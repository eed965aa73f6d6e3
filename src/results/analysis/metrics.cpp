#include "results/analysis/metrics.hpp"

#include <set>

#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

struct Ending {
  std::string_view suffix;
  std::string_view unit;
  Direction direction = Direction::maximize;
};

constexpr auto kEndings = std::to_array<Ending>({
    {"_gbps", "Gb/s"},
    {"_us", "us", Direction::minimize},
    {"_fairness", "Jain's index"},
    {"_marks", "packets"},
    {"_settled", "1 if so"},
    {"_xmit_wait", "device ticks", Direction::minimize},
    {"_wait", "", Direction::minimize},
    {"_discards", "packets", Direction::minimize},
    {"_bytes", "bytes"},
    {"_events", "events"},
    {"_ports", "ports"},
});

Ending ending_of(const std::string& metric) {
  const std::string name = '_' + metric;
  const auto* found = std::ranges::find_if(
      kEndings, [&](const Ending& ending) { return name.ends_with(ending.suffix); });
  return found != kEndings.end() ? *found : Ending();
}

/// Sums, multiples and extremes of metrics keep the unit that those share. Of anything else we
/// cannot tell.
std::string unit_of_score(const std::string& objective) {
  static const Pattern harmless(R"((?i)\b(min|max|abs)\s*\(|\b[\d.]+\s*\*|[*/]\s*[\d.]+)");
  const std::string rest = lower(harmless.replace(objective, " "));
  if (rest.find_first_of("*/") != std::string::npos) return "";
  std::set<std::string_view> units;
  for (const auto term : words(rest, " \t\n+-,()")) units.insert(ending_of(std::string(term)).unit);
  return units.size() == 1 ? std::string(*units.begin()) : "";
}

}  // namespace

std::string metric_called(const Results& results, std::string_view name) {
  std::string wanted = lower(trim(name));
  Strings known = results.metric_names();
  known.emplace_back("score");
  if (contains(known, wanted)) return wanted;
  if (const auto full = find_in(results.latest().aliases, wanted)) return *full;
  for (const auto& [alias, metric] : results.latest().aliases) known.push_back(alias);
  throw InputError("these results have no metric \"{}\"{}", printable(wanted),
                   did_you_mean(wanted, known));
}

std::string short_name(const Run& run, const std::string& metric) {
  for (const auto& [alias, full] : run.aliases) {
    if (full == metric) return alias;
  }
  return metric;
}

Direction direction_of(const Run& run, const std::string& metric) {
  return metric == "score" ? run.direction : ending_of(metric).direction;
}

std::string unit_of(const Run& run, const std::string& name) {
  if (name == "score") return unit_of_score(objective_of(run));
  const auto ref = find_parameter(name);
  return std::string(ref ? ref->parameter->unit : ending_of(name).unit);
}

std::string objective_of(const Run& run) {
  return find_in(run.definition, run.objective_key()).value_or("");
}

NumberSource source_of(const Results& results) {
  if (results.is_simulated()) return NumberSource::simulated;
  const bool on_hardware =
      results.trials.empty()
          ? find_in(results.latest().definition, "site.fabric.kind") == "hardware"
          : results.trials.front().fabric == FabricKind::hardware;
  return on_hardware ? NumberSource::measured : NumberSource::rehearsed;
}

}  // namespace ibccsweep
