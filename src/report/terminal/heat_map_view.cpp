#include <algorithm>

#include "report/table.hpp"
#include "report/terminal/views.hpp"
#include "results/analysis/metrics.hpp"

namespace ibccsweep {
namespace {

/// The shades run from worst to best. The colours are the nearest to viridis among a terminal's
/// 256.
constexpr std::array kShades{' ', '.', ':', '-', '=', '+', '%', '#'};
constexpr std::array kColours{53, 60, 24, 30, 36, 71, 149, 226};

std::string shaded(const std::string& text, std::size_t level, bool colour) {
  if (!colour) return text + kShades.at(level);
  return fmt::format("\x1b[38;5;{};48;5;{}m{} \x1b[0m", level < 4 ? 231 : 16, kColours.at(level),
                     text);
}

std::string with_unit(const Run& run, const std::string& name) {
  const std::string unit = unit_of(run, name);
  return short_name(run, name) + (unit.empty() ? "" : " (" + unit + ')');
}

std::string figure(const HeatMap& map, const HeatMap::Spot& spot, int digits) {
  const double value = map.metric.direction * spot.height();
  const bool whole = std::abs(value) >= std::pow(10, digits - 1) && std::abs(value) < 1e6;
  return fmt::format("{}{}{}", spot.point == map.best.point ? "*" : "",
                     spot.merit.feasible ? "" : "!",
                     whole ? fmt::format("{:.0f}", value) : fmt::format("{:.{}g}", value, digits));
}

std::string grid(const HeatMap& map, std::size_t per_column, int digits, bool colour) {
  constexpr std::size_t kLongestLabel = 18;
  const HeatMap::Spots merged = map.merged(per_column);
  Strings headings;
  for (std::size_t x = 0; x < map.x.values.size(); x += per_column) {
    headings.push_back(shortened(display(map.x.values[x], 4), kLongestLabel));
  }
  std::vector<std::size_t> widths;
  for (const std::string& heading : headings) widths.push_back(display_width(heading));
  for (const auto& [place, spot] : merged) {
    widths[place.second] = std::max(widths[place.second], figure(map, spot, digits).size() + 1);
  }
  Strings labels;
  std::size_t margin = 0;
  for (const Value& value : map.y.values) {
    margin = std::max(
        margin, display_width(labels.emplace_back(shortened(display(value, 4), kLongestLabel))));
  }

  std::string text(margin + 1, ' ');
  for (std::size_t x = 0; x < headings.size(); ++x) {
    text += padded(headings[x], widths[x] + 1, true);
  }
  const double span = map.heights.high - map.heights.low;
  for (std::size_t y = 0; y < labels.size(); ++y) {
    text += '\n' + padded(labels[y], margin, true) + ' ';
    for (std::size_t x = 0; x < headings.size(); ++x) {
      const auto spot = find_in(merged, std::pair(y, x));
      const std::string cell = padded(spot ? figure(map, *spot, digits) : "", widths[x], true);
      const double share = spot && span > 0 ? (spot->height() - map.heights.low) / span : 1;
      const auto level =
          std::min(static_cast<std::size_t>(share * kShades.size()), kShades.size() - 1);
      text += spot ? shaded(cell, level, colour) : cell + ' ';
    }
  }
  return text + '\n';
}

std::string legend(const HeatMap& map, bool colour) {
  std::string ramp;
  for (std::size_t level = 0; level < kShades.size(); ++level) ramp += shaded("", level, colour);
  return fmt::format("worst {:.4g} [{}] {:.4g} best\n", map.metric.direction * map.heights.low,
                     ramp, map.metric.direction * map.heights.high);
}

}  // namespace

std::string draw(const HeatMap& map, std::optional<std::size_t> width, bool colour) {
  const std::size_t room = width.value_or(std::numeric_limits<std::size_t>::max());
  // A column takes at least two characters, so the search for a width that fits can start there.
  std::size_t per_column = std::max<std::size_t>(1, 2 * map.x.values.size() / room);
  const auto fits = [&](int digits) {
    const std::string text = grid(map, per_column, digits, colour);
    return display_width(split(text, '\n').front()) <= room;
  };
  while (per_column < map.x.values.size() && !fits(2)) per_column += 1 + (per_column / 8);

  std::string notes = fmt::format("* is the best, point {}.", map.best.point);
  if (map.run.space.axes().size() > 2) notes += " The other axes are at their best in each cell.";
  if (std::ranges::any_of(map.spots,
                          [](const auto& entry) { return !entry.second.merit.feasible; })) {
    notes += " A point marked ! breaks a constraint.";
  }
  if (per_column > 1) {
    notes +=
        fmt::format(" Each column has the best of {} values, starting at the value in its heading.",
                    per_column);
  }
  return wrapped(fmt::format("{} by {} across, and {} down", with_unit(map.run, map.metric.name),
                             with_unit(map.run, map.x.name), with_unit(map.run, map.y.name)),
                 room) +
         '\n' + grid(map, per_column, fits(3) ? 3 : 2, colour) + '\n' + legend(map, colour) +
         wrapped(notes, room);
}

}  // namespace ibccsweep
