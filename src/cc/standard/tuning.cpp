#include "cc/standard/parts.hpp"

namespace ibccsweep::standard {
namespace {

constexpr std::array kSearchedCurves{Curve::exponential, Curve::quadratic, Curve::linear};

/// Each of n senders gets one in n of the marks, so the timer must wait for n marks, or no index
/// rises. A longer wait slows bursts. Rare marks, late in a full buffer, keep the rates from
/// swinging. The harmless settings that tame a wide hotspot lie in this narrow band, which a search
/// from scattered points often misses.
void add_first_guesses(TuningSpace& space, const TuningScale& scale) {
  const auto values_of = [&](std::size_t axis) -> const auto& { return space.axes[axis].values; };
  const double ticks_per_packet = scale.packet_time() / Seconds(kTimerTick);
  for (std::size_t table = 0; table < values_of(0).size(); ++table) {
    // A linear table's first steps are too large.
    const TableShape& shape = space.tables.at(values_of(0)[table].text);
    const double depth = 1 / shape.min_rate / std::max(scale.senders, 8U);
    if (shape.curve == Curve::linear || depth < 1 || depth >= 4) continue;
    for (const double threshold : {1, 4}) {
      for (const double marking_rate : {7, 23}) {
        const double timer = scale.senders * (marking_rate + 1) * ticks_per_packet;
        space.first_guesses.push_back({table, place_nearest(values_of(1), threshold),
                                       place_nearest(values_of(2), marking_rate),
                                       place_nearest(values_of(3), timer), 1});
      }
    }
  }
}

}  // namespace

SearchGuide::Traits traits_of(const Values& values, const Basis& basis) {
  const Settings settings = to_settings(values, basis.tables).complete();
  // The SL that the campaign's own settings are for is the first that reacts at all.
  const auto& levels = settings.adapters.levels;
  const auto* first = std::ranges::find_if(
      levels, [](const LevelSetting& each) { return each.ccti_increase > 0 || each.ccti_min > 0; });
  const LevelSetting level = first != levels.end() ? *first : LevelSetting();

  // Marks drive the index up, and the timer drives it down. The pressure is the log of the ratio of
  // the two speeds, which decides whether a sender slows down too little, enough or too much.
  constexpr double kStoppedTimer = 1 << 16;
  const double timer = level.ccti_timer > 0 ? level.ccti_timer : kStoppedTimer;
  const double packets_per_mark = settings.switches.marking_rate + 1;
  const double pressure = std::log2(timer * std::max(level.ccti_increase, 1U) / packets_per_mark);

  const auto& table = settings.table.entries;
  const double longest_delay =
      table.empty() ? 0 : std::ranges::max(table, {}, &TableEntry::delay).delay();
  const auto half_rate =
      std::ranges::find_if(table, [](TableEntry entry) { return entry.delay() >= 1; });
  const auto steps_to_half_rate = static_cast<double>(half_rate - table.begin());
  const bool reacts = settings.switches.threshold > 0 && level.ccti_increase > 0;
  return {{pressure, std::log(1 + longest_delay), std::log(1 + steps_to_half_rate)},
          longest_delay == 0 || (!reacts && level.ccti_min == 0)};
}

TuningSpace space_for(const TuningScale& scale) {
  const double tick = scale.packet_time() / Seconds(kTimerTick);
  // The slowest entry leaves a queue pair about this share of its link, which is its fair share if
  // each sender has eight.
  const unsigned deepest = std::max(8 * scale.senders, 64U);
  // Packets under 2 KiB are not marked: there are so many of them in a second that their senders
  // would be slowed far too much.
  TuningSpace space{.settings = {{"switch_control_map", Value::of(0x1f)},
                                 {"port_control", Value::word("qp")},
                                 {"service_levels", Value::word("0")},
                                 {"ccti_min", Value::of(0)},
                                 {"ccti_increase", Value::of(1)},
                                 {"packet_size", Value::of(32)}},
                    .axes = {{"cct"},
                             {"threshold", listed_values({1, 4, 8, 11, 13, 15})},
                             {"marking_rate", listed_values({0, 1, 3, 7, 15, 23})},
                             {"ccti_timer", geometric_values(2 * tick, 1.5, 16, 65535)},
                             {"victim_mask", {Value::word("none"), Value::word("all")}}},
                    // These are from the example in ibccconfig(8), and Mellanox's old ccmgr.
                    .published = {{"threshold", {15, 15}},
                                  {"marking_rate", {1, 10}},
                                  {"ccti_timer", {150, 150}},
                                  {"packet_size", {8, 8}}},
                    .levels_parameter = "service_levels",
                    .slowness = 2};
  for (unsigned share = 4; share < 2 * deepest; share *= 2) {
    for (const Curve curve : kSearchedCurves) {
      const std::string name = fmt::format("{}-{}", kCurves[curve], share);
      space.axes[0].values.push_back(Value::word(name));
      space.tables[name] = {curve, 1.0 / share};
    }
  }
  add_first_guesses(space, scale);
  const auto last = [&](std::size_t axis) { return space.axes[axis].values.size() - 1; };
  space.harshest = {last(0), last(1), 0, last(3), last(4)};
  return space;
}

}  // namespace ibccsweep::standard
