#include <algorithm>
#include <cmath>

#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

/// What the parameters of one feedback loop come to.
struct Loop {
  double threshold = 0;
  double packets_per_mark = 1;
  LevelSetting level;
  const CongestionTable* table = nullptr;

  /// The SL that the campaign's own settings are for is the first that reacts at all.
  explicit Loop(const Settings& settings)
      : threshold(settings.switches.threshold),
        packets_per_mark(settings.switches.marking_rate + 1),
        table(&settings.table) {
    const auto& levels = settings.adapters.levels;
    const auto* first = std::ranges::find_if(levels, [](const LevelSetting& each) {
      return each.ccti_increase > 0 || each.ccti_min > 0;
    });
    if (first != levels.end()) level = *first;
  }

  [[nodiscard]] double longest_delay() const {
    return table->entries.empty()
               ? 0
               : std::ranges::max(table->entries, {}, &TableEntry::delay).delay();
  }

  /// How many steps of the index it takes to halve a sender's rate.
  [[nodiscard]] double steps_to_half() const {
    const auto& entries = table->entries;
    const auto slow =
        std::ranges::find_if(entries, [](TableEntry entry) { return entry.delay() >= 1; });
    return static_cast<double>(slow - entries.begin());
  }

  /// Marks drive the index up, and the timer drives it down. This is the log of the ratio of the
  /// two speeds, which decides whether a sender slows down too little, enough or too much.
  [[nodiscard]] double pressure() const {
    constexpr double kStoppedTimer = 1 << 16;
    const double timer = level.ccti_timer > 0 ? level.ccti_timer : kStoppedTimer;
    return std::log2(timer * std::max(level.ccti_increase, 1U) / packets_per_mark);
  }
};

}  // namespace

SearchGuide::Traits traits_of(const Settings& settings) {
  const Loop loop(settings);
  const bool reacts = loop.threshold > 0 && loop.level.ccti_increase > 0;
  return {{loop.pressure(), std::log(1 + loop.longest_delay()), std::log(1 + loop.steps_to_half())},
          loop.longest_delay() == 0 || (!reacts && loop.level.ccti_min == 0)};
}

}  // namespace ibccsweep::standard
