#include "cc/standard/simulated.hpp"

#include <algorithm>
#include <cmath>

namespace ibccsweep::standard {
namespace {

using model::Id;
using model::kNever;
using model::Time;

/// The time from one packet to the next under a table's entry, in packet times.
double spacing_at(TableEntry entry) {
  return 1 + (static_cast<double>(entry.multiplier) / (1U << entry.shift));
}

class StandardControl : public model::CongestionControl {
 public:
  explicit StandardControl(SettingsOf settings_of) : settings_of_(std::move(settings_of)) {}

  PortRules add_switch_port(Id link, PortRef port, std::uint32_t buffer_credits) override {
    const SwitchSetting& setting = settings_of_({port.node, 0}).switches;
    markers_.resize(link + 1);
    markers_[link] = {model::kNone / (setting.marking_rate + 1),
                      static_cast<std::uint8_t>(setting.packet_size),
                      setting.victim_mask.test(port.port)};
    if (setting.threshold == 0) return {};
    const std::uint32_t backlog = (buffer_credits * (16 - setting.threshold) / 16) + 1;
    return {backlog, backlog};
  }

  bool marks(Id link, const Departure& packet, model::Random& random) override {
    const Marker& marker = markers_[link];
    return packet.credits >= marker.smallest && (packet.is_root || marker.in_victim_mask) &&
           random.next() >> 32 <= marker.chance;
  }

  bool limits_whole_level(PortRef port) override {
    return (settings_of_(port).adapters.port_control & 1) != 0;
  }

  SenderRules add_sender(const Connection& connection) override {
    const Settings& settings = settings_of_(connection.from);
    const LevelSetting& level = settings.adapters.levels.at(connection.service_level);
    const auto& table = settings.table.entries;
    const auto limit = static_cast<unsigned>(std::max<std::size_t>(table.size(), 1) - 1);
    const auto floor = static_cast<std::uint16_t>(std::min(level.ccti_min, limit));
    senders_.push_back({.index = floor,
                        .floor = floor,
                        .increase = static_cast<std::uint16_t>(level.ccti_increase),
                        .period = model::to_time(kTimerTick) * level.ccti_timer,
                        .table = table});
    return {connection.service_level, !table.empty() && table[floor].multiplier > 0};
  }

  void notify(Id sender, Time now) override { senders_[sender].take_notice(now); }

  std::optional<Time> pause_after(Id sender, Time now, Time packet_time) override {
    TableIndex& own = senders_[sender];
    if (own.table.empty()) return std::nullopt;
    own.decay(now);
    const TableEntry entry = own.table[own.index];
    if (entry.multiplier == 0 && own.next_tick == kNever) return std::nullopt;
    return (packet_time >> entry.shift) * entry.multiplier;
  }

  Throttling throttling(Id sender, Time now) override {
    // The index moves in whole steps, so only many ticks of its timer show where it is going.
    constexpr Time kTicksRemembered = 16;
    TableIndex& own = senders_[sender];
    own.decay(now);
    if (own.table.empty()) return {};
    return {static_cast<double>(own.index), 1 / spacing_at(own.table[own.index]),
            own.next_tick != kNever && own.table[own.index].multiplier > 0, own.regained,
            kTicksRemembered * own.period};
  }

 private:
  struct Marker {
    std::uint32_t chance = 0;   ///< out of 2^32 - 1
    std::uint8_t smallest = 0;  ///< in credits
    bool in_victim_mask = false;
  };

  SettingsOf settings_of_;
  std::vector<Marker> markers_;  ///< by link
  std::vector<TableIndex> senders_;
};

}  // namespace

void TableIndex::decay(Time now) {
  if (now < next_tick) return;
  const Time ticks = 1 + ((now - next_tick) / period);
  const double slower = spacing_at(table[index]);
  index = static_cast<std::uint16_t>(std::max<Time>(index - ticks, floor));
  regained += index > floor ? std::abs(1 - (spacing_at(table[index]) / slower)) : 1;
  next_tick = index > floor ? next_tick + (ticks * period) : kNever;
}

void TableIndex::take_notice(Time now) {
  if (table.empty()) return;
  decay(now);
  if (std::cmp_greater_equal(index + increase, table.size())) ++regained;
  index = static_cast<std::uint16_t>(std::min<std::size_t>(index + increase, table.size() - 1));
  if (next_tick == kNever && index > floor && period > 0) next_tick = now + period;
}

std::unique_ptr<model::CongestionControl> simulated_control(SettingsOf settings_of) {
  return std::make_unique<StandardControl>(std::move(settings_of));
}

}  // namespace ibccsweep::standard
