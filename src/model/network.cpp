#include "model/network.hpp"

#include <cmath>
#include <map>
#include <unordered_map>

#include "support/hash.hpp"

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

/// Numbers links and queues in the order of first use, so that a path's are close in memory.
class Builder {
 public:
  Builder(Network& network, const Topology& topology, const Assumptions& assumptions,
          std::uint64_t seed)
      : network_(network),
        topology_(topology),
        assumptions_(assumptions),
        seed_(seed),
        shortest_paths_(topology) {}

  void build(std::span<const RoutedFlow> flows, Time probe_pause) {
    network_.sources.push_back(std::make_unique<BulkSource>());
    for (const RoutedFlow& flow : flows) {
      if (!contains(virtual_lanes_, virtual_lane(flow))) {
        network_.lane_levels.at(virtual_lanes_.size()) =
            static_cast<std::uint8_t>(flow.shape.service_level);
        virtual_lanes_.push_back(virtual_lane(flow));
      }
      // The first queues are the senders', of which there are no more than queue pairs.
      network_.queues.resize(network_.queues.size() + flow.bulk_pairs() +
                             (flow.shape.has_probe() ? 1 : 0));
      for (const unsigned payload : payloads_of(flow.shape)) place_of(payloads_, payload);
      if (flow.shape.has_probe()) place_of(payloads_, kProbeBytes);
    }
    if (payloads_.size() > 256) throw Error("the model allows at most 256 packet sizes");
    for (const unsigned payload : payloads_) {
      network_.sizes.push_back({payload, Assumptions::credits_for(payload)});
    }
    while (network_.last_lane + 1 < virtual_lanes_.size()) {
      network_.last_lane = (2 * network_.last_lane) + 1;
    }

    for (Id number = 0; number < flows.size(); ++number) {
      const RoutedFlow& flow = flows[number];
      for (unsigned lane = 0; lane < flow.bulk_pairs(); ++lane) add_bulk_pair(number, flow, lane);
      if (!flow.shape.has_probe()) continue;
      QueuePair& probe =
          add_pair(number, flow, flow.path, {.message_bytes = kProbeBytes, .depth = 1});
      probe.is_probe = true;
      probe.source = add_source<PausingSource>(probe_pause);
    }
    for (const auto& [key, members] : collectives_) start_collective(members, flows);
  }

 private:
  /// A queue pair of a collective, and the ports at its ends.
  struct Member {
    Id pair = 0;
    PortRef from;
    PortRef to;
  };

  template <typename Source, typename... Arguments>
  TrafficSource* add_source(Arguments... arguments) {
    return network_.sources.emplace_back(std::make_unique<Source>(std::move(arguments)...)).get();
  }

  [[nodiscard]] PortRef end_of(const PortPath& path) const {
    return topology_.port(path.back()).peer.value_or(PortRef());
  }

  void add_bulk_pair(Id number, const RoutedFlow& flow, unsigned lane) {
    const unsigned rail = lane / flow.shape.queue_pairs;
    const PortPath& path = rail == 0 ? flow.path : flow.other_rails[rail - 1];
    const auto id = static_cast<Id>(network_.pairs.size());
    FlowShape messages = flow.shape;
    if (messages.is_timed()) messages.depth = 1;
    QueuePair& pair = add_pair(number, flow, path, messages);
    if (messages.collective) {
      collectives_[{flow.group, lane}].push_back({id, path.front(), end_of(path)});
    } else if (messages.pause) {
      pair.source = add_source<PausingSource>(to_time(*messages.pause), Random(mix(id, seed_)));
    }
  }

  void start_collective(const std::vector<Member>& members, std::span<const RoutedFlow> flows) {
    std::map<PortRef, std::size_t> ranks;
    for (const Member& member : members) ranks.emplace(member.from, ranks.size());
    const std::size_t count = ranks.size();
    std::vector<Id> pairs(members.size());
    for (const auto& [pair, from, to] : members) {
      const std::size_t turn = (ranks.at(to) + count - ranks.at(from) - 1) % count;
      pairs.at((ranks.at(from) * (members.size() / count)) + turn) = pair;
      network_.pairs[pair].messages_allowed = turn == 0 ? 1 : 0;
    }
    const bool is_ring =
        flows[network_.pairs[pairs[0]].flow].shape.collective == Collective::allreduce;
    TrafficSource* source =
        add_source<CollectiveSource>(pairs, count, (is_ring ? 2 : 1) * (count - 1));
    for (const Id pair : pairs) network_.pairs[pair].source = source;
  }

  [[nodiscard]] unsigned virtual_lane(const RoutedFlow& flow) const {
    return flow.shape.service_level % assumptions_.virtual_lanes;
  }

  /// Returns the payloads of a message's first packet and of its last.
  [[nodiscard]] std::array<unsigned, 2> payloads_of(const FlowShape& shape) const {
    const std::uint64_t mtu = assumptions_.mtu;
    return {static_cast<unsigned>(std::min(shape.message_bytes, mtu)),
            static_cast<unsigned>(((shape.message_bytes - 1) % mtu) + 1)};
  }

  [[nodiscard]] Gbps gbps_of(PortRef port) const {
    if (port.port == 0) return assumptions_.receive_gbps.value_or(Gbps());
    return topology_.port(port).rate.value_or(LinkRate()).gbps();
  }

  QueuePair& add_pair(Id number, const RoutedFlow& flow, const PortPath& route,
                      const FlowShape& messages) {
    const Id pair_id = static_cast<Id>(network_.pairs.size());
    const auto [full, last] = payloads_of(messages);
    const auto packets = static_cast<std::uint32_t>((messages.message_bytes + full - 1) / full);
    QueuePair pair{.sender = sender_for(route, flow.shape.service_level),
                   .first_hop = static_cast<Id>(network_.hops.size() + 1),
                   .packets_per_message = packets,
                   .packets_left = packets,
                   .messages_allowed = messages.depth.value_or(kDefaultDepth),
                   .full_size = static_cast<std::uint8_t>(place_of(payloads_, full)),
                   .last_size = static_cast<std::uint8_t>(place_of(payloads_, last)),
                   .flow = number,
                   .source = network_.sources.front().get()};

    std::vector<PortPath> paths = paths_for(route, pair_id);
    for (const PortRef port : paths[0]) {
      pair.way_back += network_.delay + time_to_send(0, gbps_of(port));
    }
    for (PortPath& each : paths) {
      if (assumptions_.receive_gbps) each.push_back({end_of(each).node, 0});
    }
    const PortPath& path = paths[0];
    // `room` is the most that can be unacknowledged: the path's buffers, plus the way back.
    const double room =
        (static_cast<double>(path.size() + 1) * static_cast<double>(assumptions_.buffer_bytes)) +
        (static_cast<double>(pair.way_back) * gbps_of(path.front()).count() / 8e3);
    pair.acknowledged =
        static_cast<double>((pair.messages_allowed - 1) * messages.message_bytes) <= room;

    if (paths.size() > 1) pair.acknowledged = true;  // all their buffers together hold more
    lay_out(paths, pair, static_cast<Id>(place_of(virtual_lanes_, virtual_lane(flow))));
    return network_.pairs.emplace_back(pair);
  }

  std::vector<PortPath> paths_for(const PortPath& route, Id pair) {
    constexpr std::size_t kMostPaths = 64;
    if (assumptions_.routing == RoutingKind::by_tables) return {route};
    return shortest_paths_.between(route.front(), end_of(route), kMostPaths, mix(pair, seed_));
  }

  /// Each path gets hops of its own. Where it parts from the path before, its hop joins the ring
  /// of the choices at that switch.
  void lay_out(const std::vector<PortPath>& paths, const QueuePair& pair, Id lane) {
    const auto add_hop = [&](Hop hop) {
      if (assumptions_.routing == RoutingKind::adaptive) {
        network_.other_hops.push_back(static_cast<Id>(network_.hops.size()));
      }
      network_.hops.push_back(hop);
    };
    const Hop end{kNone, static_cast<Id>(network_.pairs.size())};
    std::vector<Id> rings(paths[0].size());  // by depth: a hop of the latest ring
    for (std::size_t number = 0; number < paths.size(); ++number) {
      const PortPath& path = paths[number];
      const std::size_t shared =
          number == 0 ? 0 : std::ranges::mismatch(path, paths[number - 1]).in1 - path.begin();
      add_hop(end);
      for (std::size_t depth = 0; depth < path.size(); ++depth) {
        const Id channel = link_for(path[depth]) | lane;
        const auto hop = static_cast<Id>(network_.hops.size());
        if (depth == 0) network_.senders[pair.sender].channel = channel;
        add_hop({channel,
                 depth == 0 ? pair.sender : queue_between(network_.hops.back().channel, channel)});
        if (number > 0 && depth == shared) {
          std::swap(network_.other_hops[hop], network_.other_hops[rings[depth]]);
        }
        if (depth >= shared) rings[depth] = hop;
      }
      add_hop(end);
    }
  }

  Id queue_between(Id input, Id output) {
    const auto [queue, is_new] =
        queues_.emplace(std::uint64_t{input} << 32 | output, network_.queues.size());
    if (is_new) network_.queues.emplace_back();
    return queue->second;
  }

  Id sender_for(const PortPath& path, unsigned service_level) {
    const Id fresh = static_cast<Id>(network_.senders.size());
    if (network_.control->limits_whole_level(path.front())) {
      const auto [shared, is_new] =
          level_senders_.emplace(std::pair(path.front(), service_level), fresh);
      if (!is_new) return shared->second;
    }
    network_.control->add_sender(
        {path.front(), end_of(path), service_level, gbps_of(path.front())});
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
      if (link.threshold != kNone) {
        link.threshold = static_cast<std::uint32_t>(link.threshold * network_.threshold_scale);
      }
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

  std::uint64_t seed_;
  ShortestPaths shortest_paths_;
  std::map<std::pair<Id, unsigned>, std::vector<Member>> collectives_;  ///< by group and rail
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
                 Time probe_pause, std::uint64_t seed)
    : control(std::move(cc)),
      buffer_credits(
          static_cast<std::int32_t>(assumptions.buffer_bytes / Assumptions::kCreditBytes)),
      delay(to_time(assumptions.delay)),
      threshold_scale(assumptions.threshold_scale) {
  Builder(*this, topology, assumptions, seed).build(flows, probe_pause);
}

}  // namespace ibccsweep::model
