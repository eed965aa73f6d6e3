#include "report/heat_map.hpp"

#include <algorithm>
#include <set>

#include "campaign/parameter_reader.hpp"
#include "index/standings.hpp"
#include "report/metrics.hpp"

namespace ibccsweep {
namespace {

/// From worst to best. The colours are the nearest to viridis among a terminal's 256.
constexpr std::array kShades{' ', '.', ':', '-', '=', '+', '%', '#'};
constexpr std::array kColours{53, 60, 24, 30, 36, 71, 149, 226};

std::string shaded(const std::string& text, std::size_t level, bool colour) {
  if (!colour) return text + kShades.at(level);
  return fmt::format("\x1b[38;5;{};48;5;{}m{} \x1b[0m", level < 4 ? 231 : 16, kColours.at(level),
                     text);
}

/// With only the values that `points` have, and numbers in rising order.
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

std::string with_unit(const Run& run, const std::string& name) {
  const std::string unit = unit_of(run, name);
  return short_name(run, name) + (unit.empty() ? "" : " (" + unit + ')');
}

}  // namespace

HeatMap::HeatMap(const Results& results, std::string_view axes,
                 const std::optional<std::string>& metric, const std::optional<std::string>& where)
    : run_(results.latest()),
      metric_(metric_called(results, metric.value_or(usual_metric(results)))),
      sign_(sign_of(run_, metric_)) {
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
  x_ = axis_called(run_, names[0], points);
  y_ = axis_called(run_, names[1], points);
  const auto columns = places_on(x_);
  const auto rows = places_on(y_);
  for (const auto& [point, standing] : points) {
    const auto summary = standing.summary(metric_);
    if (!summary) continue;
    const Values& at = standing.slot.axes;
    keep_better(spots_, {rows.at(at.at(y_.name).text), columns.at(at.at(x_.name).text)},
                {point, standing.feasible(), sign_ * summary->mean});
  }
  if (spots_.empty()) {
    throw InputError("--heatmap: no point{} has {}", where ? " within --where" : "", metric_);
  }
  best_ = spots_.begin()->second;
  for (const auto& [place, spot] : spots_) {
    if (spot.beats(best_)) best_ = spot;
    merits_ = {std::min(merits_.low, spot.merit), std::max(merits_.high, spot.merit)};
  }
}

void HeatMap::keep_better(Spots& spots, const Spots::key_type& place, const Spot& spot) {
  Spot& kept = spots.try_emplace(place, spot).first->second;
  if (spot.beats(kept)) kept = spot;
}

std::string HeatMap::figure(const Spot& spot, int digits) const {
  const double value = sign_ * spot.merit;
  const bool whole = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e6;
  return fmt::format("{}{}{}", spot.point == best_.point ? "*" : "", spot.feasible ? "" : "!",
                     whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits));
}

std::string HeatMap::grid(std::size_t per_column, int digits, bool colour) const {
  constexpr std::size_t kLongestLabel = 18;
  Spots merged;
  for (const auto& [place, spot] : spots_) {
    keep_better(merged, {place.first, place.second / per_column}, spot);
  }
  Strings headings;
  for (std::size_t x = 0; x < x_.values.size(); x += per_column) {
    headings.push_back(shortened(display(x_.values[x], 4), kLongestLabel));
  }
  std::vector<std::size_t> widths;
  for (const std::string& heading : headings) widths.push_back(display_width(heading));
  for (const auto& [place, spot] : merged) {
    widths[place.second] = std::max(widths[place.second], figure(spot, digits).size() + 1);
  }
  Strings labels;
  std::size_t margin = 0;
  for (const Value& value : y_.values) {
    margin = std::max(
        margin, display_width(labels.emplace_back(shortened(display(value, 4), kLongestLabel))));
  }

  std::string text(margin + 1, ' ');
  for (std::size_t x = 0; x < headings.size(); ++x) {
    text += padded(headings[x], widths[x] + 1, true);
  }
  const double span = merits_.high - merits_.low;
  for (std::size_t y = 0; y < labels.size(); ++y) {
    text += '\n' + padded(labels[y], margin, true) + ' ';
    for (std::size_t x = 0; x < headings.size(); ++x) {
      const auto spot = find_in(merged, std::pair(y, x));
      const std::string cell = padded(spot ? figure(*spot, digits) : "", widths[x], true);
      const double share = spot && span > 0 ? (spot->merit - merits_.low) / span : 1;
      const auto level =
          std::min(static_cast<std::size_t>(share * kShades.size()), kShades.size() - 1);
      text += spot ? shaded(cell, level, colour) : cell + ' ';
    }
  }
  return text + '\n';
}

std::string HeatMap::legend(bool colour) const {
  std::string ramp;
  for (std::size_t level = 0; level < kShades.size(); ++level) ramp += shaded("", level, colour);
  return fmt::format("worst {:.4g} [{}] {:.4g} best\n", sign_ * merits_.low, ramp,
                     sign_ * merits_.high);
}

std::string HeatMap::draw(std::optional<std::size_t> width, bool colour) const {
  const std::size_t room = width.value_or(std::numeric_limits<std::size_t>::max());
  // No column takes under two characters, which spares us trying each of a long axis.
  std::size_t per_column = std::max<std::size_t>(1, 2 * x_.values.size() / room);
  const auto fits = [&](int digits) {
    const std::string text = grid(per_column, digits, colour);
    return display_width(split(text, '\n').front()) <= room;
  };
  while (per_column < x_.values.size() && !fits(2)) per_column += 1 + (per_column / 8);

  std::string notes = fmt::format("* is the best, point {}.", best_.point);
  if (run_.space.axes().size() > 2) notes += " The other axes are at their best in each cell.";
  if (std::ranges::any_of(spots_, [](const auto& entry) { return !entry.second.feasible; })) {
    notes += " ! breaks a constraint.";
  }
  if (per_column > 1) {
    notes +=
        fmt::format(" Each column has the best of {} values, from the one above it.", per_column);
  }
  return wrapped(fmt::format("{} by {} across, and {} down", with_unit(run_, metric_),
                             with_unit(run_, x_.name), with_unit(run_, y_.name)),
                 room) +
         '\n' + grid(per_column, fits(3) ? 3 : 2, colour) + '\n' + legend(colour) +
         wrapped(notes, room);
}

Table HeatMap::table() const {
  Table cells{{x_.name, y_.name, metric_, "point", "feasible"}};
  for (const auto& [place, spot] : spots_) {
    cells.rows.push_back({x_.values[place.second], y_.values[place.first],
                          Value::of(sign_ * spot.merit), Value::of(static_cast<double>(spot.point)),
                          Value::flag(spot.feasible)});
  }
  return cells;
}

}  // namespace ibccsweep
