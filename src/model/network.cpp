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

Time time_to_send(unsigned payload, Gbps rate) {
  return std::llround((payload + Assumptions::kHeaderBytes) * 8e3 / rate.count());
}

/// Numbers things in the order in which flows first use them, which keeps a path's together.
class Builder {
 public:
  Builder(Network& network, const Topology& topology, const Assumptions& assumptions)
      : network_(network), topology_(topology), assumptions_(assumptions) {}

  void build(std::span<const RoutedFlow> flows, Time probe_pause) {
    for (const RoutedFlow& flow : flows) {
      if (!contains(virtual_lanes_, virtual_lane(flow))) {
        network_.lane_levels.at(virtual_lanes_.size()) =
            static_cast<std::uint8_t>(flow.shape.service_level);
        virtual_lanes_.push_back(virtual_lane(flow));
      }
      // The first queues are the senders', of which there are no more than queue pairs.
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
        add_pair(number, flow, flow.shape);
      }
      if (flow.shape.has_probe()) {
        ProbeSource& source =
            network_.probe_sources.try_emplace(static_cast<Id>(network_.pairs.size()), probe_pause)
                .first->second;
        QueuePair& probe = add_pair(number, flow, {.message_bytes = kProbeBytes, .depth = 1});
        probe.is_probe = true;
        probe.source = &source;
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

  [[nodiscard]] Gbps gbps_of(PortRef port) const {
    if (port.port == 0) return assumptions_.receive_gbps.value_or(Gbps());
    return topology_.port(port).rate.value_or(LinkRate()).gbps();
  }

  QueuePair& add_pair(Id number, const RoutedFlow& flow, const FlowShape& messages) {
    const Id pair_id = static_cast<Id>(network_.pairs.size());
    const auto [full, last] = payloads_of(messages);
    const auto packets = static_cast<std::uint32_t>((messages.message_bytes + full - 1) / full);
    QueuePair pair{.sender = sender_for(flow),
                   .first_hop = static_cast<Id>(network_.hops.size() + 1),
                   .packets_per_message = packets,
                   .packets_left = packets,
                   .messages_allowed = messages.depth.value_or(kDefaultDepth),
                   .full_size = static_cast<std::uint8_t>(place_of(payloads_, full)),
                   .last_size = static_cast<std::uint8_t>(place_of(payloads_, last)),
                   .flow = number,
                   .source = network_.bulk_source.get()};

    std::vector<PortRef> path = flow.path;
    for (const PortRef port : path) {
      pair.way_back += network_.delay + time_to_send(0, gbps_of(port));
    }
    if (assumptions_.receive_gbps) {
      path.push_back({topology_.port(path.back()).peer.value_or(PortRef()).node, 0});
    }
    // What is under way lies in buffers, or is the acknowledgement of what has left them.
    const double room =
        (static_cast<double>(path.size() + 1) * static_cast<double>(assumptions_.buffer_bytes)) +
        (static_cast<double>(pair.way_back) * gbps_of(path.front()).count() / 8e3);
    pair.acknowledged =
        static_cast<double>((pair.messages_allowed - 1) * messages.message_bytes) <= room;

    network_.hops.push_back({kNone, pair_id});
    const auto own_lane = static_cast<Id>(place_of(virtual_lanes_, virtual_lane(flow)));
    for (const PortRef port : path) {
      const Id channel = link_for(port) | own_lane;
      const Id before = network_.hops.back().channel;
      if (before == kNone) network_.senders[pair.sender].channel = channel;
      network_.hops.push_back(
          {channel, before == kNone ? pair.sender : queue_between(before, channel)});
    }
    network_.hops.push_back({kNone, pair_id});
    return network_.pairs.emplace_back(pair);
  }

  Id queue_between(Id input, Id output) {
    const auto [queue, is_new] =
        queues_.emplace(std::uint64_t{input} << 32 | output, network_.queues.size());
    if (is_new) network_.queues.emplace_back();
    return queue->second;
  }

  Id sender_for(const RoutedFlow& flow) {
    const Id fresh = static_cast<Id>(network_.senders.size());
    if (network_.control->limits_whole_level(flow.path.front())) {
      const auto [shared, is_new] =
          level_senders_.emplace(std::pair(flow.path.front(), flow.shape.service_level), fresh);
      if (!is_new) return shared->second;
    }
    network_.control->add_sender({flow.path.front(),
                                  topology_.port(flow.path.back()).peer.value_or(PortRef()),
                                  flow.shape.service_level, gbps_of(flow.path.front())});
    network_.senders.emplace_back();
    return fresh;
  }

  Id link_for(PortRef port) {
    const auto [known, is_new] =
        links_.emplace((port.node << 8) | port.port, network_.outputs.size());
    if (!is_new) return known->second;
    Link link{.speed = speed_for(gbps_of(port))};
    if (topology_.nodes[port.node].is_switch()) {
      link.threshold = network_.control->add_switch_port(static_cast<Id>(network_.ports.size()),
                                                         port, network_.buffer_credits);
    }
    network_.ports.push_back(port);
    network_.outputs.insert(network_.outputs.end(), network_.last_lane + 1,
                            {{.credits = network_.buffer_credits}, link});
    return known->second;
  }

  std::uint32_t speed_for(Gbps gbps) {
    const std::size_t row = place_of(speeds_, gbps) * payloads_.size();
    for (std::size_t size = network_.pace_of.size() - row; size < payloads_.size(); ++size) {
      const Time pace = time_to_send(payloads_[size], gbps);
      network_.pace_of.push_back(static_cast<Id>(place_of(network_.paces, pace)));
    }
    return static_cast<std::uint32_t>(row);
  }

  Network& network_;
  const Topology& topology_;

  const Assumptions& assumptions_;

  std::vector<unsigned> virtual_lanes_;
  std::vector<unsigned> payloads_;
  std::vector<Gbps> speeds_;
  std::unordered_map<std::size_t, Id> links_;
  std::unordered_map<std::uint64_t, Id> queues_;
  std::map<std::pair<PortRef, unsigned>, Id> level_senders_;
};

}  // namespace

Network::Network(const Topology& topology, std::span<const RoutedFlow> flows,
                 std::unique_ptr<CongestionControl> cc, const Assumptions& assumptions,
                 Time probe_pause)
    : control(std::move(cc)),
      buffer_credits(
          static_cast<std::int32_t>(assumptions.buffer_bytes / Assumptions::kCreditBytes)),
      delay(to_time(assumptions.delay)) {
  Builder(*this, topology, assumptions).build(flows, probe_pause);
}

}  // namespace ibccsweep::model
