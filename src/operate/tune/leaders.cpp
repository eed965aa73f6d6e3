#include "operate/tune/leaders.hpp"

#include <cmath>

namespace ibccsweep::tuning {

double Tradeoff::gain_less_loss() const {
  // A time can grow by more than 100%, and the even power would turn that loss into a gain.
  return victim_factor * std::pow(std::max(1 - worst_loss, 0.0), 20);
}

std::vector<Candidate> choose_leaders(std::vector<Tradeoff> harmless, double tolerance) {
  constexpr std::size_t kMostLeaders = 12;
  constexpr std::size_t kOpenToAll = 9;
  std::ranges::stable_sort(harmless, std::greater(), &Tradeoff::gain_less_loss);
  std::vector<Candidate> leaders;
  for (const auto& [candidate, victim_factor, worst_loss] : harmless) {
    const std::size_t places = worst_loss <= tolerance * 2 / 3 ? kMostLeaders : kOpenToAll;
    if (leaders.size() < places && !contains(leaders, candidate)) leaders.push_back(candidate);
  }
  return leaders;
}

std::vector<Candidate> surroundings(const Candidate& candidate, const TuningSpace& space) {
  std::vector<Candidate> points{candidate};
  for (std::size_t axis = 0; axis < candidate.size(); ++axis) {
    const std::size_t size = space.axes[axis].values.size();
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
