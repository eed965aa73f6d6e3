#include "results/index/attempts.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

/// A trial, with numbers that say the same of its slot as Slot::key.
struct SlotEntry {
  std::uint64_t round = 0;   ///< the repeat and role, and whether it is a baseline
  std::uint64_t number = 0;  ///< of the point, or of a baseline's key
  std::size_t place = 0;
  bool ran = false;
};

bool slot_before(const SlotEntry& a, const SlotEntry& b) {
  return a.round != b.round ? a.round < b.round : a.number < b.number;
}

/// By slot, and then in the order of running.
std::vector<SlotEntry> by_slot(const std::vector<Trial>& trials) {
  std::vector<SlotEntry> order;
  order.reserve(trials.size());
  std::map<std::string, std::uint64_t> baselines;
  for (const Trial& trial : trials) {
    const Slot& slot = trial.slot;
    const std::uint64_t round = std::uint64_t{slot.repeat} << 16 |
                                static_cast<unsigned>(slot.role) << 8 | (slot.baseline ? 1U : 0U);
    const std::uint64_t number =
        slot.baseline ? baselines.try_emplace(slot.key(), baselines.size()).first->second
                      : slot.point.value_or(0);
    order.push_back({round, number, order.size(), trial.ran()});
  }
  std::ranges::stable_sort(order, [](const auto& a, const auto& b) { return slot_before(a, b); });
  return order;
}

}  // namespace

std::vector<Attempt> attempts_of(const Results& results) {
  const auto order = by_slot(results.trials);
  std::vector<Attempt> attempts(order.size());
  bool has_run = false;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool ran = order[i].ran;
    const bool is_last = i + 1 == order.size() || slot_before(order[i], order[i + 1]);
    attempts[order[i].place] = {.is_last = is_last, .is_first_to_run = ran && !has_run};
    has_run = !is_last && (has_run || ran);
  }
  return attempts;
}

std::vector<const Trial*> current_trials(const Results& results) {
  std::vector<const Trial*> trials;
  for (std::size_t place = 0; const Attempt attempt : attempts_of(results)) {
    if (attempt.is_last) trials.push_back(&results.trials[place]);
    ++place;
  }
  return trials;
}

}  // namespace ibccsweep
