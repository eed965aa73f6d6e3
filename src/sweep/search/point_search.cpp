#include "sweep/search/point_search.hpp"

namespace ibccsweep {

std::optional<Slot> PointSearch::next(std::uint64_t trials_left) {
  // A point is not begun unless all of its repeats fit.
  if (trials_left < (history().unfinished ? 1 : campaign_.schedule.repeats)) return std::nullopt;
  const auto point = history().unfinished ? history().unfinished : choose_point();
  if (!point) return std::nullopt;

  Slot slot{.point = point, .axes = campaign_.sweep.space.at(*point)};
  if (auto baseline = baseline_before(slot.axes)) return baseline;
  while (history().has_run(slot)) ++slot.repeat;
  return slot;
}

std::optional<Slot> PointSearch::baseline_before(const Values& axes) const {
  for (const Baseline kind : campaign_.schedule.baselines) {
    for (Slot slot{std::nullopt, kind, 1, campaign_.sweep.space.other_axes(axes)};
         slot.repeat <= campaign_.schedule.repeats; ++slot.repeat) {
      if (!history().has_run(slot)) return slot;
    }
  }
  // Without the baseline that scores or constraints refer to, a search would learn nothing.
  const bool lacking =
      history().failed_baselines >= campaign_.schedule.repeats && campaign_.goals.uses_baseline();
  if (lacking && history().failed_baselines >= campaign_.schedule.repeats + 2) {
    throw Error(
        "stopping: the baseline keeps failing, and the objective needs it; fix the cause, and run "
        "again with --retry-failed");
  }
  if (!lacking && !spacing_.is_due(history().points_since_baseline)) return std::nullopt;
  return control_slot(
      campaign_, axes,
      std::max(campaign_.schedule.repeats + history().controls, history().highest_repeat) + 1);
}

}  // namespace ibccsweep
