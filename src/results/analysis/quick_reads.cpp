#include "results/analysis/quick_reads.hpp"

#include "results/analysis/point_groups.hpp"
#include "results/analysis/standings.hpp"
#include "results/index/index.hpp"
#include "results/index/outline.hpp"

namespace ibccsweep {
namespace {

/// Beyond this, reading rows one by one saves nothing.
constexpr std::size_t kMostQuickRows = 5000;

void append_to(std::vector<const Trial*>& trials, const std::vector<const Trial*>& more) {
  trials.insert(trials.end(), more.begin(), more.end());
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

Results read_for_best(const Path& directory, std::size_t most_rows) {
  if (most_rows > kMostQuickRows) return read_results(directory);
  return read_in_outline(directory, [&](const Results& outline) {
    const Standings standings(outline);
    std::vector<const Trial*> shown;
    // Leaders that were run again can win or lose whatever their rank, so they come on top.
    for (const std::uint64_t point : standings.run_again) {
      append_to(shown, standings.points.at(point).trials);
    }
    std::size_t others = 0;
    for (const Standing* standing : standings.ranked()) {
      if (standings.run_again.contains(standing->slot.point.value_or(0))) continue;
      append_to(shown, standing->trials);
      if (++others >= most_rows) break;
    }
    return shown;
  });
}

Results read_for_status(const Path& directory) {
  return read_in_outline(directory, [](const Results& outline) {
    std::vector<const Trial*> shown;
    if (outline.trials.empty()) return shown;
    shown.push_back(&outline.trials.back());
    // The pace is measured from the first trial of the latest run.
    const auto first = std::ranges::find(outline.trials, outline.runs.size(), &Trial::run);
    if (first != outline.trials.end()) shown.push_back(&*first);
    const Standings standings(outline);
    if (const auto contenders = standings.contenders(); !contenders.empty()) {
      shown.push_back(contenders.front()->trials.front());
    }
    return shown;
  });
}

}  // namespace ibccsweep
