#include "operate/tune/plateau.hpp"

namespace ibccsweep::tuning {

std::vector<Candidate> surroundings(const Candidate& candidate, const TuningSpace& space) {
  std::vector<Candidate> points{candidate};
  for (std::size_t axis = 0; axis < candidate.size(); ++axis) {
    const std::size_t size = space.axes[axis].second.size();
    if (size <= 2) continue;
    if (candidate[axis] > 0) --points.emplace_back(candidate)[axis];
    if (candidate[axis] + 1 < size) ++points.emplace_back(candidate)[axis];
  }
  return points;
}

std::vector<Candidate> by_plateau(std::vector<Candidate> leaders, const TuningSpace& space,
                                  const std::map<Candidate, double>& worth) {
  std::ranges::stable_sort(leaders, std::greater(), [&](const Candidate& leader) {
    const auto points = surroundings(leader, space);
    double sum = 0;
    for (const Candidate& point : points) sum += find_in(worth, point).value_or(0);
    return find_in(worth, leader).value_or(0) + (sum / static_cast<double>(points.size()));
  });
  return leaders;
}

}  // namespace ibccsweep::tuning
