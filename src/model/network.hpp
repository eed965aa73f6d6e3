#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/congestion_control.hpp"
#include "model/inputs.hpp"
#include "model/lanes_in_use.hpp"
#include "model/packet.hpp"
#include "model/traffic_source.hpp"

// The part of a fabric that some flows use, laid out flat for the engine.
//
// A `Link` is an output port. It has a `Channel` for each virtual lane in use, which holds the
// credits for the input buffer at the cable's far end. A packet keeps its room in that buffer until
// it has left the switch, and meanwhile waits at its output in the order of arrival. At a host,
// each `Sender` has at most one packet waiting, and that is where CC slows it down.
namespace ibccsweep::model {

/// A queue of ids that is threaded through the `next` of what they name.
struct IdQueue {
  Id first = kNone;
  Id last = kNone;

  [[nodiscard]] bool empty() const { return first == kNone; }

  template <typename Items>
  void push(Items& items, Id id) {
    items[id].next = kNone;
    (empty() ? first : items[last].next) = id;
    last = id;
  }
  template <typename Items>
  void push_front(Items& items, Id id) {
    if (empty()) last = id;
    items[id].next = std::exchange(first, id);
  }
  template <typename Items>
  Id pop(const Items& items) {
    return std::exchange(first, items[first].next);
  }
};

struct Link {
  bool busy = false;
  std::uint32_t speed = 0;          ///< its row in `Network::pace_of`
  std::uint32_t threshold = kNone;  ///< the backlog, in credits, from which on CC sees its packets
  Time stalled_since = kNever;      ///< with packets to send, and no credits for any
  Time stalled = 0;
  Time sending = 0;
};

struct Channel {
  std::uint32_t credits = 0;
  std::uint32_t backlog = 0;  ///< in credits
  std::uint32_t peak = 0;     ///< the largest backlog that a packet has left behind
  IdQueue packets;
  bool starved = false;  ///< it has lacked credits since its last packet
};

/// All that a packet needs of a port, in one cache line. Of a link's channels, only the first one's
/// `link` is in use.
struct alignas(64) OutputPort {
  Channel channel;
  Link link;
};

/// A Sender is what CC slows down as a unit: a queue pair, or a whole SL of a port.
struct alignas(32) Sender {
  IdQueue pairs;         ///< those that have something to send
  bool armed = false;    ///< it has a packet at the port, or is waiting out a pause
  bool limited = false;  ///< whether the congestion control must be asked after each packet
  std::uint8_t notice_level = 0;
  std::uint32_t notices = 0;  ///< of marked packets
  Time opens = 0;             ///< when its pause ends
};

static_assert(sizeof(OutputPort) == 64 && sizeof(Sender) == 32);

struct alignas(64) QueuePair {
  // Every packet touches these, which fill one cache line.
  Id next = kNone;
  Id sender = 0;
  Route out;
  std::uint32_t packets_per_message = 1;
  std::uint32_t packets_to_send = 1;    ///< of this message
  std::uint32_t packets_to_arrive = 1;  ///< until the next acknowledgement is due
  std::uint32_t messages_allowed = 0;
  std::uint8_t full_size = 0;  ///< into `Network::sizes`
  std::uint8_t last_size = 0;
  std::uint8_t service_level = 0;
  bool is_probe = false;
  std::uint32_t marks = 0;
  std::uint64_t bytes = 0;
  TrafficSource* source = nullptr;

  Route back;
  Route notices;
  Id flow = 0;
  std::uint32_t messages_per_acknowledgement = 1;
};

struct PacketSize {
  std::uint32_t payload = 0;
  std::uint32_t credits = 0;
};

struct Network {
  /// This place in `sizes` is that of the packets which return to a sender.
  static constexpr std::uint8_t kReplySize = 0;

  /// `probe_pause` is the mean time between a probe's return and the next. Throws Error.
  Network(const Fabric& fabric, std::span<const PlacedFlow> flows,
          std::unique_ptr<CongestionControl> cc, Seconds probe_pause, std::uint64_t seed = 1);

  /// Returns the first channel of the same link. That channel's number is also the link's id.
  [[nodiscard]] Id link_of(Id channel) const { return channel & ~last_lane; }
  /// Returns the link's index, counted from 0, as `ports`, `arbiters` and `control` use it.
  [[nodiscard]] Id link_number(Id channel) const { return channel >> lane_bits; }
  [[nodiscard]] PortRef port_of(Id channel) const { return ports[link_number(channel)]; }

  std::unique_ptr<CongestionControl> control;
  std::vector<std::unique_ptr<TrafficSource>> sources;  ///< the first is for all bulk traffic

  Id lane_bits = 0;                  ///< Each link has 2^lane_bits channels.
  Id last_lane = 0;                  ///< one less than that
  std::uint32_t buffer_credits = 0;  ///< of each channel
  /// What the fastest link sends while a packet goes out and its credits come back.
  std::uint32_t credits_on_cable = 0;
  Time delay = 0;
  Time host_delay = 0;
  double threshold_scale = 1;

  std::vector<OutputPort> outputs;  ///< by channel
  /// Each link has a port here. An adapter's port 0 stands for its path to the host's memory.
  std::vector<PortRef> ports;
  std::vector<std::uint32_t> marks_from;    ///< by link: the least backlog at which it may mark
  std::vector<std::uint32_t> marks;         ///< by link: the packets that it has marked
  std::vector<LaneArbiter> arbiters;        ///< by link
  std::unique_ptr<const LanesInUse> lanes;  ///< The arbiters point into this.
  std::vector<Hop> hops;
  std::vector<Sender> senders;
  std::vector<QueuePair> pairs;

  std::vector<PacketSize> sizes;
  std::vector<Time> paces;  ///< the different times that packets take to send
  std::vector<Id> pace_of;  ///< by a link's `speed` plus a packet's size
};

}  // namespace ibccsweep::model
