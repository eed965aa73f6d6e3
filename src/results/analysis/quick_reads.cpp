#include "results/analysis/quick_reads.hpp"

#include "results/analysis/point_groups.hpp"
#include "results/index/index.hpp"
#include "results/index/outline.hpp"

namespace ibccsweep {
namespace {

/// Beyond this, reading rows one by one saves nothing.
constexpr std::size_t kMostQuickRows = 5000;

void append_to(std::vector<const Trial*>& trials, const std::vector<const Trial*>& more) {
  trials.insert(trials.end(), more.begin(), more.end());
}

/// The best `count` points. Those that were run again can win or lose whatever their rank, so they
/// come on top.
std::vector<std::uint64_t> leading_points(const Standings& standings, std::size_t count) {
  std::vector<std::uint64_t> points(standings.run_again.begin(), standings.run_again.end());
  for (const Standing* standing : standings.ranked()) {
    if (points.size() >= standings.run_again.size() + count) break;
    const std::uint64_t point = standing->slot.point.value_or(0);
    if (!standings.run_again.contains(point)) points.push_back(point);
  }
  return points;
}

}  // namespace

Results read_for_list(const Path& directory, const Selection& selection) {
  if (!selection.is_top_by_score() || selection.where || selection.top > kMostQuickRows) {
    return read_results(directory);
  }
  return read_in_outline(directory, [&](const Results& outline) {
    // A row is a trial or a point, depending on the style.
    auto shown = select_trials(outline, selection);
    for (const PointGroup& group :
         best_groups(group_by_point(outline, select_trials(outline, {})),
                     outline.latest().direction, selection.top.value_or(0))) {
      append_to(shown, group);
    }
    return shown;
  });
}

RankedResults read_for_best(const Path& directory, std::size_t most_rows) {
  if (most_rows > kMostQuickRows) {
    Results results = read_results(directory);
    Standings standings(results);
    return {std::move(results), std::move(standings)};
  }
  std::optional<Standings> standings;
  std::vector<std::uint64_t> points;
  Results results = read_in_outline(directory, [&](const Results& outline) {
    points = leading_points(standings.emplace(outline), most_rows);
    std::vector<const Trial*> shown;
    for (const std::uint64_t point : points) append_to(shown, standings->points.at(point).trials);
    return shown;
  });
  for (const std::uint64_t point : points) {
    Standing& standing = standings->points.at(point);
    standing.slot = standing.trials.front()->slot;  // which now has its axes
  }
  return {std::move(results), std::move(*standings)};
}

Results read_for_status(const Path& directory) {
  return read_in_outline(directory, [](const Results& outline) {
    std::vector<const Trial*> shown;
    if (outline.trials.empty()) return shown;
    shown.push_back(&outline.trials.back());
    // The pace is measured from the first trial of the latest run.
    const auto first = std::ranges::find(outline.trials, outline.runs.size(), &Trial::run);
    if (first != outline.trials.end()) shown.push_back(&*first);
    return shown;
  });
}

}  // namespace ibccsweep
