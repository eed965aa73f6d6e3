#pragma once

#include <algorithm>
#include <span>

#include "results/index/trial.hpp"

namespace ibccsweep {

/// How good a point is. Searches, confirmation, `best`, `status` and heat maps all rank by this.
struct Merit {
  /// Whether most of its ok trials met the constraints. A trial that failed has no vote.
  bool feasible = false;
  /// The mean, with its sign turned if lower is better; nothing if no trial has a number.
  std::optional<double> value;

  /// `name` is a metric, or `score`.
  static Merit of(std::span<const Trial* const> trials, Direction direction,
                  const std::string& name = "score");

  /// Whether it may win.
  [[nodiscard]] bool counts() const { return feasible && value; }

  /// Any feasible point is ahead of any other.
  auto operator<=>(const Merit&) const = default;
};

/// The entries that count, the best first. Equal ones keep their order.
template <typename Entry>
std::vector<Entry> rank(std::vector<std::pair<Merit, Entry>> entries) {
  std::erase_if(entries, [](const auto& entry) { return !entry.first.counts(); });
  std::ranges::stable_sort(entries, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<Entry> order;
  for (auto& [merit, entry] : entries) order.push_back(std::move(entry));
  return order;
}

/// The numbers that those trials have for `name`.
std::vector<double> numbers_of(std::span<const Trial* const> trials, const std::string& name);

}  // namespace ibccsweep
