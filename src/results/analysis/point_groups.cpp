#include "results/analysis/point_groups.hpp"

#include <memory_resource>
#include <unordered_map>

#include "results/analysis/merit.hpp"
#include "results/index/attempts.hpp"

namespace ibccsweep {

std::vector<PointGroup> group_by_point(const Results& results,
                                       const std::vector<const Trial*>& trials) {
  const auto attempts = attempts_of(results);
  std::vector<PointGroup> groups;
  // Freed in one piece, which for a large run is far quicker than node by node.
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::uint64_t, std::size_t> points(trials.size(), &memory);
  std::map<std::string, std::size_t> baselines;
  const auto place_of = [&](const Slot& slot) {
    if (!slot.baseline) return points.try_emplace(*slot.point, groups.size()).first->second;
    const Slot any_repeat{.baseline = slot.baseline, .axes = slot.axes};
    return baselines.try_emplace(any_repeat.key(), groups.size()).first->second;
  };
  for (const Trial* trial : trials) {
    if (!attempts[trial - results.trials.data()].is_last) continue;
    const std::size_t place = place_of(trial->slot);
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(trial);
  }
  return groups;
}

std::vector<PointGroup> best_groups(std::vector<PointGroup> groups, Direction direction,
                                    std::size_t count) {
  std::vector<std::pair<Merit, std::size_t>> merits;
  merits.reserve(groups.size());
  for (const PointGroup& group : groups) {
    const Merit merit = Merit::of(group, direction);
    merits.emplace_back(Merit{merit.counts(), merit.value}, merits.size());
  }
  std::ranges::stable_sort(merits, std::greater(), [](const auto& entry) { return entry.first; });
  merits.resize(std::min(merits.size(), count));
  std::vector<PointGroup> best;
  for (const auto& [merit, place] : merits) best.push_back(std::move(groups[place]));
  return best;
}

}  // namespace ibccsweep
