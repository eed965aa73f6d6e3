#include "results/analysis/heat_map.hpp"

#include <algorithm>
#include <set>

#include "results/analysis/metrics.hpp"
#include "results/analysis/selection.hpp"

namespace ibccsweep {
namespace {

/// Returns the axis with only the values that `points` have. Numbers are in rising order.
Axis axis_called(const Run& run, std::string_view name,
                 const std::map<std::uint64_t, Standing>& points) {
  const std::string wanted = canonical_name(trim(name));
  const Axis* found = run.space.find(wanted);
  if (found == nullptr) {
    throw InputError("--heatmap: {} is not an axis; these results have {}", printable(wanted),
                     run.space.axes().empty() ? "none" : join(run.space.names(), ", "));
  }
  std::set<std::string> tried;
  for (const auto& [point, standing] : points) tried.insert(standing.slot.axes.at(wanted).text);
  Axis axis{wanted};
  for (const Value& value : found->values) {
    if (tried.erase(value.text) > 0) axis.values.push_back(value);
  }
  std::ranges::stable_sort(axis.values, {}, &Value::number);
  return axis;
}

std::map<std::string, std::size_t> places_on(const Axis& axis) {
  std::map<std::string, std::size_t> places;
  for (const Value& value : axis.values) places.emplace(value.text, places.size());
  return places;
}

std::string usual_metric(const Results& results) {
  const Strings metrics = results.metric_names();
  return objective_of(results.latest()).empty() && !metrics.empty() ? metrics.front() : "score";
}

void keep_better(HeatMap::Spots& spots, const HeatMap::Spots::key_type& place,
                 const HeatMap::Spot& spot) {
  HeatMap::Spot& kept = spots.try_emplace(place, spot).first->second;
  if (spot.merit > kept.merit) kept = spot;
}

}  // namespace

HeatMap::HeatMap(const Results& results, std::string_view axes,
                 const std::optional<std::string>& name, const std::optional<std::string>& where)
    : run(results.latest()), metric(metric_called(results, name.value_or(usual_metric(results)))) {
  const auto names = split(axes, ',');
  if (names.size() != 2 || canonical_name(trim(names[0])) == canonical_name(trim(names[1]))) {
    throw InputError("--heatmap takes two different axes, as in ccti_timer,marking_rate");
  }
  const auto selected = select_trials(results, {where});
  auto points = Standings(results).points;
  for (auto& [point, standing] : points) {
    std::erase_if(standing.trials,
                  [&](const Trial* trial) { return !std::ranges::binary_search(selected, trial); });
  }
  std::erase_if(points, [](const auto& entry) { return entry.second.trials.empty(); });
  x = axis_called(run, names[0], points);
  y = axis_called(run, names[1], points);
  const auto columns = places_on(x);
  const auto rows = places_on(y);
  for (const auto& [point, standing] : points) {
    const Merit merit = Merit::of(standing.trials, metric.direction, metric.name);
    if (!merit.value) continue;
    const Values& at = standing.slot.axes;
    keep_better(spots, {rows.at(at.at(y.name).text), columns.at(at.at(x.name).text)},
                {point, merit});
  }
  if (spots.empty()) {
    throw InputError("--heatmap: no point{} has {}", where ? " within --where" : "", metric.name);
  }
  best = spots.begin()->second;
  for (const auto& [place, spot] : spots) {
    if (spot.merit > best.merit) best = spot;
    heights = {std::min(heights.low, spot.height()), std::max(heights.high, spot.height())};
  }
}

Table HeatMap::table() const {
  Table cells{{x.name, y.name, metric.name, "point", "feasible"}};
  for (const auto& [place, spot] : spots) {
    cells.rows.push_back(
        {x.values[place.second], y.values[place.first], Value::of(metric.direction * spot.height()),
         Value::of(static_cast<double>(spot.point)), Value::flag(spot.merit.feasible)});
  }
  return cells;
}

HeatMap::Spots HeatMap::merged(std::size_t per_column) const {
  Spots fewer;
  for (const auto& [place, spot] : spots) {
    keep_better(fewer, {place.first, place.second / per_column}, spot);
  }
  return fewer;
}

}  // namespace ibccsweep
