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

}  // namespace ibccsweep::tuning
