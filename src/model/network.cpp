#include "model/network.hpp"

#include <cmath>
#include <map>
#include <unordered_map>

namespace ibccsweep::model {
namespace {

/// The place of `value` among `values`, to which it is added if it is new.
template <typename Value>
std::size_t place_of(std::vector<Value>& values, Value value) {
  const auto found = std::ranges::find(values, value);
  if (found != values.end()) return found - values.begin();
  values.push_back(value);
  return values.size() - 1;
}

Time time_to_send(unsigned payload, double gbps) {
  return std::llround((payload + Assumptions::kHeaderBytes) * 8e3 / gbps);
}

/// Numbers things in the order in which flows first use them, which keeps a path's together.
class Builder {
 public:
  Builder(Network& network, const Topology& topology, const SettingsOf& settings,
          const Assumptions& assumptions)
      : network_(network), topology_(topology), settings_(settings), assumptions_(assumptions) {}

  void build(std::span<const RoutedFlow> flows) {
    for (const RoutedFlow& flow : flows) {
      place_of(virtual_lanes_, virtual_lane(flow));
      // The first queues are the gates', of which there are no more than lanes.
      network_.queues.resize(network_.queues.size() + flow.shape.queue_pairs +
                             (flow.shape.has_probe() ? 1 : 0));
      for (const unsigned payload : payloads_of(flow.shape)) place_of(payloads_, payload);
      if (flow.shape.has_probe()) place_of(payloads_, kProbeBytes);
    }
    if (payloads_.size() > 256) throw Error("the model takes up to 256 sizes of packets");
    for (const unsigned payload : payloads_) {
      network_.sizes.push_back({payload, Assumptions::credits_for(payload)});
    }
    while (network_.last_lane + 1 < virtual_lanes_.size()) {
      network_.last_lane = (2 * network_.last_lane) + 1;
    }

    for (Id number = 0; number < flows.size(); ++number) {
      const RoutedFlow& flow = flows[number];
      for (unsigned pair = 0; flow.shape.has_bulk() && pair < flow.shape.queue_pairs; ++pair) {
        add_lane(number, flow, flow.shape);
      }
      if (flow.shape.has_probe()) {
        add_lane(number, flow, {.message_bytes = kProbeBytes, .depth = 1}).is_probe = true;
      }
    }
  }

 private:
  [[nodiscard]] unsigned virtual_lane(const RoutedFlow& flow) const {
    return flow.shape.service_level % assumptions_.virtual_lanes;
  }

  /// Of a message's first packet and its last.
  [[nodiscard]] std::array<unsigned, 2> payloads_of(const FlowShape& shape) const {
    const std::uint64_t mtu = assumptions_.mtu;
    return {static_cast<unsigned>(std::min(shape.message_bytes, mtu)),
            static_cast<unsigned>(((shape.message_bytes - 1) % mtu) + 1)};
  }

  [[nodiscard]] double gbps_of(PortRef port) const {
    if (port.port == 0) return assumptions_.receive_gbps.value_or(0);
    return topology_.port(port).rate.value_or(LinkRate()).gbps();
  }

  Lane& add_lane(Id number, const RoutedFlow& flow, const FlowShape& messages) {
    const Id lane_id = static_cast<Id>(network_.lanes.size());
    const auto [full, last] = payloads_of(messages);
    const auto packets = static_cast<std::uint32_t>((messages.message_bytes + full - 1) / full);
    Lane lane{.gate = gate_for(flow),
              .first_hop = static_cast<Id>(network_.hops.size() + 1),
              .packets_per_message = packets,
              .packets_left = packets,
              .messages_allowed = messages.depth.value_or(kDefaultDepth),
              .full_size = static_cast<std::uint8_t>(place_of(payloads_, full)),
              .last_size = static_cast<std::uint8_t>(place_of(payloads_, last)),
              .flow = number};

    std::vector<PortRef> path = flow.path;
    for (const PortRef port : path) {
      lane.way_back += network_.delay + time_to_send(0, gbps_of(port));
    }
    if (assumptions_.receive_gbps) {
      path.push_back({topology_.port(path.back()).peer.value_or(PortRef()).node, 0});
    }
    // What is under way lies in buffers, or is the acknowledgement of what has left them.
    const double room =
        (static_cast<double>(path.size() + 1) * static_cast<double>(assumptions_.buffer_bytes)) +
        (static_cast<double>(lane.way_back) * gbps_of(path.front()) / 8e3);
    lane.acknowledged =
        static_cast<double>((lane.messages_allowed - 1) * messages.message_bytes) <= room;

    network_.hops.push_back({kNone, lane_id});
    const auto own_lane = static_cast<Id>(place_of(virtual_lanes_, virtual_lane(flow)));
    for (const PortRef port : path) {
      const Id channel = link_for(port) | own_lane;
      const Id before = network_.hops.back().channel;
      if (before == kNone) network_.gates[lane.gate].channel = channel;
      network_.hops.push_back(
          {channel, before == kNone ? lane.gate : queue_between(before, channel)});
    }
    network_.hops.push_back({kNone, lane_id});
    return network_.lanes.emplace_back(lane);
  }

  Id queue_between(Id input, Id output) {
    const auto [queue, is_new] =
        queues_.emplace(std::uint64_t{input} << 32 | output, network_.queues.size());
    if (is_new) network_.queues.emplace_back();
    return queue->second;
  }

  Id gate_for(const RoutedFlow& flow) {
    const Settings& settings = settings_(flow.path.front());
    const Id fresh = static_cast<Id>(network_.gates.size());
    if ((settings.adapters.port_control & 1) != 0) {
      const auto [shared, is_new] =
          level_gates_.emplace(std::pair(flow.path.front(), flow.shape.service_level), fresh);
      if (!is_new) return shared->second;
    }
    const LevelSetting& level = settings.adapters.levels.at(flow.shape.service_level);
    const auto& table = settings.table.entries;
    const auto limit = static_cast<unsigned>(std::max<std::size_t>(table.size(), 1) - 1);
    const auto floor = static_cast<std::uint16_t>(std::min(level.ccti_min, limit));
    network_.gates.push_back({.index = floor,
                              .floor = floor,
                              .increase = static_cast<std::uint16_t>(level.ccti_increase),
                              .period = to_time(kTimerTick) * level.ccti_timer,
                              .table = table});
    return fresh;
  }

  Id link_for(PortRef port) {
    const auto [known, is_new] =
        links_.emplace((port.node << 8) | port.port, network_.outlets.size());
    if (!is_new) return known->second;
    Link link{.speed = speed_for(gbps_of(port))};
    if (topology_.nodes[port.node].is_switch()) {
      const SwitchSetting& setting = settings_({port.node, 0}).switches;
      link.in_victim_mask = setting.victim_mask.test(port.port);
      link.smallest_marked = static_cast<std::uint8_t>(setting.packet_size);
      link.mark_chance = kNone / (setting.marking_rate + 1);
      if (setting.threshold > 0) {
        link.threshold = network_.buffer_credits * (16 - setting.threshold) / 16;
      }
    }
    network_.ports.push_back(port);
    network_.outlets.insert(network_.outlets.end(), network_.last_lane + 1,
                            {{.credits = network_.buffer_credits}, link});
    return known->second;
  }

  std::uint32_t speed_for(double gbps) {
    const std::size_t row = place_of(speeds_, gbps) * payloads_.size();
    for (std::size_t size = network_.pace_of.size() - row; size < payloads_.size(); ++size) {
      const Time pace = time_to_send(payloads_[size], gbps);
      network_.pace_of.push_back(static_cast<Id>(place_of(network_.paces, pace)));
    }
    return static_cast<std::uint32_t>(row);
  }

  Network& network_;
  const Topology& topology_;
  const SettingsOf& settings_;
  const Assumptions& assumptions_;

  std::vector<unsigned> virtual_lanes_;
  std::vector<unsigned> payloads_;
  std::vector<double> speeds_;
  std::unordered_map<std::size_t, Id> links_;
  std::unordered_map<std::uint64_t, Id> queues_;
  std::map<std::pair<PortRef, unsigned>, Id> level_gates_;
};

}  // namespace

void Gate::decay(Time now) {
  if (now < next_tick) return;
  const Time ticks = 1 + ((now - next_tick) / period);
  index = static_cast<std::uint16_t>(std::max<Time>(index - ticks, floor));
  next_tick = index > floor ? next_tick + (ticks * period) : kNever;
}

void Gate::take_echo(Time now) {
  if (table.empty()) return;
  decay(now);
  ++echoes;
  index = static_cast<std::uint16_t>(std::min<std::size_t>(index + increase, table.size() - 1));
  if (next_tick == kNever && index > floor && period > 0) next_tick = now + period;
}

Network::Network(const Topology& topology, std::span<const RoutedFlow> flows,
                 const SettingsOf& settings, const Assumptions& assumptions)
    : buffer_credits(
          static_cast<std::int32_t>(assumptions.buffer_bytes / Assumptions::kCreditBytes)),
      delay(to_time(assumptions.delay)) {
  Builder(*this, topology, settings, assumptions).build(flows);
}

}  // namespace ibccsweep::model
