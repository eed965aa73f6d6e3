#include "results/index/attempts.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

/// Says the same as Slot::key, without a string for each trial.
struct SlotId {
  Role role = Role::regular;
  bool is_baseline = false;
  unsigned repeat = 0;
  std::uint64_t number = 0;  ///< of the point, or of a baseline's key

  auto operator<=>(const SlotId&) const = default;
};

/// Each trial's slot and place, by slot and then in the order of running.
std::vector<std::pair<SlotId, std::size_t>> by_slot(const std::vector<Trial>& trials) {
  std::vector<std::pair<SlotId, std::size_t>> order;
  order.reserve(trials.size());
  std::map<std::string, std::uint64_t> baselines;
  for (const Trial& trial : trials) {
    const Slot& slot = trial.slot;
    const std::uint64_t number =
        slot.baseline ? baselines.try_emplace(slot.key(), baselines.size()).first->second
                      : slot.point.value_or(0);
    order.emplace_back(SlotId{slot.role, slot.baseline.has_value(), slot.repeat, number},
                       order.size());
  }
  std::ranges::stable_sort(order, {}, &std::pair<SlotId, std::size_t>::first);
  return order;
}

}  // namespace

std::vector<Attempt> attempts_of(const Results& results) {
  const auto order = by_slot(results.trials);
  std::vector<Attempt> attempts(order.size());
  bool has_run = false;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto& [slot, place] = order[i];
    const bool ran = results.trials[place].ran();
    const bool is_last = i + 1 == order.size() || order[i + 1].first != slot;
    attempts[place] = {.is_last = is_last, .is_first_to_run = ran && !has_run};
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
