#include "model/network.hpp"

#include <cmath>
#include <map>
#include <unordered_map>

#include "model/route_layout.hpp"
#include "support/hash.hpp"

namespace ibccsweep::model {
namespace {

/// An acknowledgement has an extended header of this size, and the model gives all replies the
/// same.
constexpr unsigned kReplyBytes = 4;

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

/// Numbers links in the order of first use, so that those of a route are close in memory.
class Builder {
 public:
  Builder(Network& network, const Fabric& fabric, std::uint64_t seed)
      : network_(network), fabric_(fabric), assumptions_(fabric.assumptions), seed_(seed) {}

  void build(std::span<const PlacedFlow> flows, Seconds probe_pause) {
    network_.sources.push_back(std::make_unique<BulkSource>());
    for (Id first = 0, end = 0; first < flows.size(); first = end) {
      while (end < flows.size() && flows[end].group == flows[first].group) ++end;
      add_group(first, flows.subspan(first, end - first), probe_pause);
    }
    for (const unsigned payload : payloads_) {
      network_.sizes.push_back({payload, Assumptions::credits_for(payload)});
    }
    share_buffers();

    RouteLayout routes(fabric_, network_.hops,
                       [this](PortRef port, unsigned level) { return channel_of(port, level); });
    for (auto rail = rails_.begin(); QueuePair & pair : network_.pairs) {
      const auto [from, to] = *rail++;
      const unsigned notice_level = network_.senders[pair.sender].notice_level;
      pair.out =
          routes.between(from, to, pair.service_level, assumptions_.receive_gbps.has_value());
      pair.back = routes.between(to, from, pair.service_level);
      pair.notices =
          notice_level == pair.service_level ? pair.back : routes.between(to, from, notice_level);
    }
    const Gbps fastest = speeds_.empty() ? Gbps() : std::ranges::max(speeds_);
    network_.credits_on_cable = static_cast<std::uint32_t>(
        std::min(fastest.bytes_in(2 * assumptions_.delay) / Assumptions::kCreditBytes, 1e9));
  }

 private:
  template <typename Source, typename... Arguments>
  TrafficSource* add_source(const Arguments&... arguments) {
    return network_.sources.emplace_back(std::make_unique<Source>(arguments...)).get();
  }

  [[nodiscard]] Id next_pair() const { return static_cast<Id>(network_.pairs.size()); }
  [[nodiscard]] Rests rests_from(Id pair, std::optional<Seconds> mean) const {
    return {mean.value_or(Seconds(0)), mix(pair, seed_)};
  }

  void add_group(Id first_flow, std::span<const PlacedFlow> flows, Seconds probe_pause) {
    TrafficSource* collective = nullptr;
    std::uint64_t part = 0;
    if (const FlowShape& shape = flows[0].shape; shape.collective) {
      CollectiveRound round{*shape.collective};
      std::vector<CollectiveSource::Ends> ends;
      for (const PlacedFlow& flow : flows) {
        ends.push_back(flow.ranks);
        round.ranks = std::max(round.ranks, flow.ranks.first + 1);
      }
      const unsigned stripes = flows[0].bulk_pairs();
      part = std::max<std::uint64_t>(round.message_bytes(shape.message_bytes) / stripes, 1);
      collective = add_source<CollectiveSource>(round, ends, next_pair(), stripes,
                                                rests_from(next_pair(), shape.pause));
    }
    for (Id number = first_flow; const PlacedFlow& flow : flows) {
      const FlowShape& shape = flow.shape;
      for (unsigned stripe = 0; stripe < flow.bulk_pairs(); ++stripe) {
        const Rail rail = flow.rails[stripe / shape.queue_pairs];
        if (collective != nullptr) {
          add_pair(number, rail, shape.service_level, part, collective);
        } else if (shape.pause) {
          add_pair(number, rail, shape.service_level, shape.message_bytes, pausing(shape.pause));
        } else {
          fill_send_queue(add_pair(number, rail, shape.service_level, shape.message_bytes,
                                   network_.sources[0].get()),
                          shape.depth.value_or(kDefaultDepth));
        }
      }
      ++number;
    }
    // The probes come last, because a collective's queue pairs must follow each other.
    for (Id number = first_flow; const PlacedFlow& flow : flows) {
      if (flow.shape.has_probe()) {
        add_pair(number, flow.rails[0], flow.shape.service_level, kProbeBytes, pausing(probe_pause))
            .is_probe = true;
      }
      ++number;
    }
  }

  /// A receiver may acknowledge several messages at once. In a deep send queue it does so for a
  /// sixteenth of them, which saves many packets and hardly narrows the queue.
  static void fill_send_queue(QueuePair& pair, unsigned depth) {
    pair.messages_allowed = depth;
    pair.messages_per_acknowledgement = std::max(depth / 16, 1U);
    pair.packets_to_arrive *= pair.messages_per_acknowledgement;
  }

  /// Returns a source for the queue pair that is added next.
  TrafficSource* pausing(std::optional<Seconds> pause) {
    return add_source<PausingSource>(next_pair(), rests_from(next_pair(), pause));
  }

  QueuePair& add_pair(Id flow, Rail rail, unsigned level, std::uint64_t message_bytes,
                      TrafficSource* source) {
    const std::uint64_t mtu = assumptions_.mtu;
    const auto packets = static_cast<std::uint32_t>((message_bytes + mtu - 1) / mtu);
    rails_.push_back(rail);
    return network_.pairs.emplace_back(
        QueuePair{.sender = sender_for(rail, level),
                  .packets_per_message = packets,
                  .packets_to_send = packets,
                  .packets_to_arrive = packets,
                  .full_size = size_for(std::min(message_bytes, mtu)),
                  .last_size = size_for(((message_bytes - 1) % mtu) + 1),
                  .service_level = static_cast<std::uint8_t>(level),
                  .source = source,
                  .flow = flow});
  }

  std::uint8_t size_for(std::uint64_t payload) {
    const std::size_t place = place_of(payloads_, static_cast<unsigned>(payload));
    if (place > 255) throw Error("the model allows at most 255 packet sizes");
    return static_cast<std::uint8_t>(place);
  }

  Id sender_for(Rail rail, unsigned level) {
    const Id fresh = static_cast<Id>(network_.senders.size());
    if (network_.control->limits_whole_level(rail.from)) {
      const auto [shared, is_new] = level_senders_.emplace(std::pair(rail.from, level), fresh);
      if (!is_new) return shared->second;
    }
    const auto rules =
        network_.control->add_sender({rail.from, rail.to, level, gbps_of(rail.from)});
    network_.senders.push_back({.limited = rules.starts_slowed,
                                .notice_level = static_cast<std::uint8_t>(rules.notice_level)});
    return fresh;
  }

  /// A switch divides its buffers when it is set up, so all ports share theirs among all lanes that
  /// carry data anywhere. Probes and notices need next to no room, and take none from the others.
  void share_buffers() {
    std::set<unsigned> levels;
    for (const QueuePair& pair : network_.pairs) {
      if (!pair.is_probe) levels.insert(pair.service_level);
    }
    const std::size_t sharing = std::max<std::size_t>(LanesInUse(fabric_, levels).count(), 1);
    network_.buffer_credits = std::max(
        static_cast<unsigned>(assumptions_.buffer_bytes / Assumptions::kCreditBytes / sharing),
        Assumptions::credits_for(assumptions_.mtu));

    for (const QueuePair& pair : network_.pairs) levels.insert(pair.service_level);
    for (const Sender& sender : network_.senders) levels.insert(sender.notice_level);
    network_.lanes = std::make_unique<LanesInUse>(fabric_, levels);
    network_.last_lane = static_cast<Id>(std::bit_ceil(network_.lanes->count()) - 1);
    network_.lane_bits = std::popcount(network_.last_lane);
  }

  [[nodiscard]] Gbps gbps_of(PortRef port) const {
    if (port.port == 0) return assumptions_.receive_gbps.value_or(Gbps());
    return fabric_.topology.port(port).rate.value_or(LinkRate()).gbps();
  }

  Id channel_of(PortRef port, unsigned level) {
    const bool is_switch = fabric_.topology.nodes[port.node].is_switch();
    const auto [known, is_new] =
        links_.try_emplace((port.node << 8) | port.port, network_.outputs.size());
    if (is_new) add_link(port, is_switch);
    return known->second | network_.lanes->of(is_switch).lane_of_level.at(level);
  }

  void add_link(PortRef port, bool is_switch) {
    const auto rules =
        is_switch ? network_.control->add_switch_port(static_cast<Id>(network_.ports.size()), port,
                                                      network_.buffer_credits)
                  : CongestionControl::PortRules();
    const auto scaled = [&](std::uint32_t backlog) {
      return backlog == kNone ? kNone
                              : static_cast<std::uint32_t>(backlog * network_.threshold_scale);
    };
    network_.ports.push_back(port);
    network_.marks_from.push_back(scaled(rules.marks_from));
    network_.marks.push_back(0);
    network_.arbiters.emplace_back(network_.lanes->of(is_switch));
    network_.outputs.insert(
        network_.outputs.end(), network_.last_lane + 1,
        {{.credits = network_.buffer_credits},
         {.speed = speed_for(gbps_of(port)), .threshold = scaled(rules.watches_from)}});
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
  const Fabric& fabric_;
  const Assumptions& assumptions_;
  std::uint64_t seed_;
  std::vector<Rail> rails_;  ///< by queue pair
  std::vector<unsigned> payloads_{kReplyBytes};
  std::vector<Gbps> speeds_;
  std::unordered_map<std::size_t, Id> links_;
  std::map<std::pair<PortRef, unsigned>, Id> level_senders_;
};

}  // namespace

Network::Network(const Fabric& fabric, std::span<const PlacedFlow> flows,
                 std::unique_ptr<CongestionControl> cc, Seconds probe_pause, std::uint64_t seed)
    : control(std::move(cc)),
      delay(to_time(fabric.assumptions.delay)),
      host_delay(to_time(fabric.assumptions.host_delay)),
      threshold_scale(fabric.assumptions.threshold_scale) {
  Builder(*this, fabric, seed).build(flows, probe_pause);
}

}  // namespace ibccsweep::model
