#include "results/analysis/metrics.hpp"

#include <set>

#include "support/pattern.hpp"

namespace ibccsweep {
namespace {

/// Says when a summary of some trials shows a metric.
enum class Shown : std::uint8_t { always, never, if_unfair, unless_one };

/// What the ending of a metric's name says of the metric.
struct Ending {
  std::string_view suffix;
  MetricUnit unit = MetricUnit::unknown;
  std::optional<Direction> direction;  ///< This is empty if neither way is better in itself.
  Shown shown = Shown::always;
};

/// The first ending that matches counts.
constexpr auto kEndings = std::to_array<Ending>({
    {"_min_gbps", MetricUnit::gbps, Direction::maximize, Shown::if_unfair},
    {"_gbps", MetricUnit::gbps, Direction::maximize},
    {"_wait_us", MetricUnit::microseconds, Direction::minimize, Shown::never},
    {"_us", MetricUnit::microseconds, Direction::minimize},
    {"_fairness", MetricUnit::jain_index, Direction::maximize, Shown::if_unfair},
    {"_marks", MetricUnit::packets, std::nullopt, Shown::never},
    {"_settled", MetricUnit::flag, Direction::maximize, Shown::unless_one},
    {"_xmit_wait", MetricUnit::ticks, Direction::minimize},
    {"_wait", MetricUnit::unknown, Direction::minimize},
    {"_discards", MetricUnit::packets, Direction::minimize},
    {"_marked_packets", MetricUnit::packets},
    {"_notice_packets", MetricUnit::packets},
    {"_cc_acted", MetricUnit::flag},
    {"_bytes", MetricUnit::bytes},
    {"_events", MetricUnit::events, Direction::minimize},
    {"_ports", MetricUnit::ports},
});

Ending ending_of(std::string_view metric) {
  const std::string name = fmt::format("_{}", metric);
  const auto* found = std::ranges::find_if(
      kEndings, [&](const Ending& ending) { return name.ends_with(ending.suffix); });
  return found != kEndings.end() ? *found : Ending();
}

Direction opposite(Direction direction) {
  return direction == Direction::maximize ? Direction::minimize : Direction::maximize;
}

bool names_a_time_or_fault(std::string_view metric) {
  static const auto known = words(
      "ns ms usec sec secs seconds time elapsed duration latency lat delay error errors drop drops "
      "retries events uncounted");
  return std::ranges::any_of(words(metric, "_"), [](auto word) { return contains(known, word); });
}

/// Whether a constraint of the run sets an upper limit on `name`, as `retries < 5` does.
bool has_upper_limit(const Run& run, const std::string& name) {
  const std::string limits = lower(find_in(run.definition, "objective.subject_to").value_or(""));
  return std::ranges::any_of(words(limits, "'"), [&](std::string_view limit) {
    const std::size_t sign = limit.find('<');
    return sign != std::string_view::npos && trim(limit.substr(0, sign)) == name &&
           !limit.substr(sign).starts_with("<>");
  });
}

/// Sums, multiples and extremes of metrics keep the unit that those metrics share. The unit of any
/// other expression is unknown.
MetricUnit unit_of_score(const std::string& objective) {
  static const Pattern harmless(R"((?i)\b(min|max|abs)\s*\(|\b[\d.]+\s*\*|[*/]\s*[\d.]+)");
  const std::string rest = lower(harmless.replace(objective, " "));
  if (rest.find_first_of("*/") != std::string::npos) return MetricUnit::unknown;
  std::set<MetricUnit> units;
  for (const auto term : words(rest, " \t\n+-,()")) units.insert(ending_of(term).unit);
  return units.size() == 1 ? *units.begin() : MetricUnit::unknown;
}

}  // namespace

Metric Metric::named(std::string name) {
  const Ending ending = ending_of(name);
  const Direction usual = names_a_time_or_fault(name) ? Direction::minimize : Direction::maximize;
  return {std::move(name), ending.unit, ending.direction.value_or(usual)};
}

Metric Metric::of(const Run& run, const std::string& name) {
  if (name == "score") return {name, unit_of_score(objective_of(run)), run.direction};
  Metric metric = named(name);
  const std::string objective = lower(join(words(objective_of(run), " \t\n()"), ""));
  for (const std::string& spelling : {name, short_name(run, name)}) {
    if (objective == spelling) return {name, metric.unit, run.direction};
    if (objective == '-' + spelling) return {name, metric.unit, opposite(run.direction)};
    if (!ending_of(name).direction && has_upper_limit(run, spelling)) {
      metric.direction = Direction::minimize;
    }
  }
  return metric;
}

Metric metric_called(const Results& results, std::string_view name) {
  const std::string wanted = lower(trim(name));
  Strings known = results.metric_names();
  known.emplace_back("score");
  if (contains(known, wanted)) return Metric::of(results.latest(), wanted);
  if (const auto full = find_in(results.latest().aliases, wanted)) {
    return Metric::of(results.latest(), *full);
  }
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

std::string unit_of(const Run& run, const std::string& name) {
  const auto ref = find_parameter(name);
  return std::string(ref ? ref->parameter->unit : kMetricUnits[Metric::of(run, name).unit]);
}

bool is_detail(const std::string& metric, const std::vector<const Trial*>& trials) {
  const auto is_always_one = [&](const std::string& name) {
    return std::ranges::all_of(trials, [&](const Trial* trial) {
      return trial->metrics.empty() || trial->metrics.find(name) == 1;
    });
  };
  const Ending ending = ending_of(metric);
  if (ending.shown == Shown::if_unfair) {
    return is_always_one(metric.substr(0, metric.size() - ending.suffix.size()) + "_fairness");
  }
  return ending.shown == Shown::never ||
         (ending.shown == Shown::unless_one && is_always_one(metric));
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
