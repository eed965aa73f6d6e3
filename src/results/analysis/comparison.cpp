#include "results/analysis/comparison.hpp"

#include <cmath>

#include "results/analysis/metrics.hpp"
#include "results/analysis/standings.hpp"

namespace ibccsweep {
namespace {

/// Returns the axes of either run that the other run also has, as an axis or as a fixed setting.
Strings shared_axes(const Run& first, const Run& second) {
  Strings names;
  for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    for (const std::string& name : own->space.names()) {
      const bool known = other->space.find(name) != nullptr || other->fixed.contains(name);
      if (known && !contains(names, name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<Cell> values_on(const Strings& axes, const Standing& standing, const Run& run) {
  std::vector<Cell> cells;
  for (const std::string& axis : axes) {
    cells.push_back(standing.trials.front()->find(axis, run.fixed));
  }
  return cells;
}

std::string joined_texts(const std::vector<Cell>& cells) {
  std::string key;
  for (const Cell& cell : cells) key += cell.value_or(Value()).text + '\0';
  return key;
}

Strings unlike_conditions(const Run& first, const Run& second, const std::string& metric) {
  Strings warnings;
  for (const auto& [key, value] : first.definition) {
    const auto other = find_in(second.definition, key);
    const bool matters =
        key.starts_with("settings.") || key.starts_with("cct.") ||
        (metric == "score" && (key == "objective.maximize" || key == "objective.minimize"));
    if (matters && other && other != value) warnings.push_back("the runs differ in " + key);
  }
  if (metric == "score" && first.direction != second.direction) {
    warnings.emplace_back("one run maximizes its score, and one minimizes it");
  }
  return warnings;
}

/// Describes the fault if `now` is worse than the share `least` of `reference`.
std::optional<std::string> shortfall(const Summary& reference, const std::optional<Summary>& now,
                                     Direction direction, double least) {
  if (!now) return fmt::format("was {:.4g}, and now has no value", reference.mean);
  constexpr double kRounding = 1e-12;
  const double allowed = (1 - least + kRounding) * std::abs(reference.mean);
  if (direction * (reference.mean - now->mean) <= allowed) return std::nullopt;
  return fmt::format("was {:.4g}, and is {:.4g}", reference.mean, now->mean);
}

}  // namespace

Comparison::Comparison(const Results& first, const Results& second, const std::string& name,
                       std::optional<double> least)
    : metric(metric_called(first, name).name),
      warnings(unlike_conditions(first.latest(), second.latest(), metric)) {
  for (const Results* results : {&first, &second}) {
    sources.emplace_back(source_of(*results));
    verified.push_back(results->is_verified());
  }
  const std::string second_metric = metric_called(second, name).name;
  const Direction direction = Metric::of(first.latest(), metric).direction;
  const Strings axes = shared_axes(first.latest(), second.latest());
  const Standings ours(first);
  const Standings theirs(second);
  std::multimap<std::string, const Standing*> by_values;
  for (const auto& [point, standing] : theirs.points) {
    by_values.emplace(joined_texts(values_on(axes, standing, second.latest())), &standing);
  }

  table.columns = {"point_a", "point_b"};
  table.columns.insert(table.columns.end(), axes.begin(), axes.end());
  table.columns.insert(table.columns.end(),
                       {"a", "b", "difference", "percent", "p", "significant"});
  std::array<std::vector<double>, 2> means;
  std::vector<std::size_t> tested;
  std::vector<double> p_values;
  for (const auto& [point, standing] : ours.points) {
    const auto values = values_on(axes, standing, first.latest());
    for (auto [match, end] = by_values.equal_range(joined_texts(values)); match != end; ++match) {
      const auto a = standing.summary(metric);
      const auto b = match->second->summary(second_metric);
      if (a && least) note_regression(match->second->slot, shortfall(*a, b, direction, *least));
      if (!a || !b) continue;
      means[0].push_back(a->mean);
      means[1].push_back(b->mean);
      // The scatter of a model says nothing of how far it may be from a measurement.
      if (const auto contrast =
              sources[0] == sources[1] ? Contrast::between(*b, *a) : std::nullopt) {
        tested.push_back(table.rows.size());
        p_values.push_back(contrast->p_value());
      }
      auto& row =
          table.rows.emplace_back(std::vector{standing.trials.front()->find("point", {}),
                                              match->second->trials.front()->find("point", {})});
      row.insert(row.end(), values.begin(), values.end());
      const double difference = b->mean - a->mean;
      row.insert(row.end(),
                 {Value::of(a->mean), Value::of(b->mean), Value::of(difference),
                  a->mean != 0 ? Cell(Value::of(100 * difference / std::abs(a->mean))) : Cell(),
                  Cell(), Cell()});
    }
  }
  if (least) check_whole(second);
  if (table.rows.empty() && regressions.empty()) {
    throw InputError("the two runs share no point that has {} in both", metric);
  }

  p_values = adjusted(p_values);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    const bool differs = p_values[i] < 0.05;
    auto& row = table.rows[tested[i]];
    row[row.size() - 2] = Value::of(p_values[i]);
    row.back() = Value::flag(differs);
    if (differs) ++significant;
  }
  rank_correlation = ibccsweep::rank_correlation(means[0], means[1]);
}

void Comparison::note_regression(const Slot& slot, const std::optional<std::string>& fault) {
  if (!fault) return;
  const Slot point{.point = slot.point, .axes = slot.axes};
  regressions.push_back(fmt::format("{}: {} {}", point.full_label(), metric, *fault));
}

/// A run that stopped early counts as a regression, even if every trial that it made is good.
void Comparison::check_whole(const Results& second) {
  if (sources[0] != sources[1]) {
    throw InputError("--fail-below cannot hold {} and {} numbers against each other",
                     kNumberSources[sources[0]], kNumberSources[sources[1]]);
  }
  const auto attempts = second.last_attempts();
  const auto done =
      std::ranges::count_if(attempts, [](const auto& attempt) { return attempt.second->ran(); });
  const Run& run = second.latest();
  // A search that finishes below its budget lowers `planned_trials`, so it is not caught here.
  if (std::cmp_less(done, run.planned_trials)) {
    regressions.push_back(fmt::format("only {} of {} trials are done", done, run.planned_trials));
  }
}

double parse_share(std::string_view what, std::string_view text) {
  text = trim(text);
  const bool percent = text.ends_with('%');
  const double number = parse_number(what, text.substr(0, text.size() - (percent ? 1 : 0)));
  if (number <= 0 || (!percent && number > 2)) {
    throw InputError("{} takes a share of the reference, such as 95% or 0.95, not {}", what, text);
  }
  return percent ? number / 100 : number;
}

}  // namespace ibccsweep
