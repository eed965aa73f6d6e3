#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "model/assumptions.hpp"
#include "model/congestion_control.hpp"
#include "model/traffic_source.hpp"
#include "topology/shortest_paths.hpp"
#include "topology/topology.hpp"
#include "workload/flows/plan.hpp"

// The part of a fabric that some flows use, laid out flat for the engine.
//
// A `Link` is an output port. It has a `Channel` for each virtual lane in use, which holds the
// credits for the input buffer at the cable's far end. Packets in that buffer wait in one `Queue`
// per output, so they share its room but do not block one another. A channel serves its queues in
// turn. At a host, each queue is fed by a `Sender`, which is where CC slows a sender down.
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
  Id pop(const Items& items) {
    return std::exchange(first, items[first].next);
  }
};

struct Link {
  bool busy = false;
  std::uint8_t turn = 0;            ///< the virtual lane to ask first
  std::uint32_t speed = 0;          ///< its row in `Network::pace_of`
  std::uint32_t threshold = kNone;  ///< the backlog, in credits, from which on it may mark
  Time stalled_since = kNever;      ///< with packets to send, and no credits for any
  Time stalled = 0;
  Time sending = 0;
};

struct Channel {
  std::int32_t credits = 0;
  std::uint32_t backlog = 0;  ///< in credits
  IdQueue queues;             ///< those that have packets
  bool starved = false;       ///< it has lacked credits since its last packet
};

/// All that a packet needs of a port, in one cache line. Of a link's channels, only the first one's
/// `link` is in use.
struct alignas(64) OutputPort {
  Channel channel;
  Link link;
};

struct Queue {
  IdQueue packets;
  Id next = kNone;
};

/// A Hop is one step of a queue pair's path. Each path starts and ends with a hop that has no
/// channel, and whose `queue` holds the number of the queue pair.
struct Hop {
  Id channel = kNone;
  Id queue = kNone;
};

/// A Sender is what CC slows down as a unit: a queue pair, or a whole SL of a port. Sender n feeds
/// queue n.
struct alignas(32) Sender {
  IdQueue pairs;        ///< those that have something to send
  bool armed = false;   ///< it has a packet at the port, or is waiting out a pause
  bool limited = true;  ///< whether the congestion control must be asked after each packet
  Id channel = 0;
  std::uint32_t notices = 0;  ///< of marked packets
  Time opens = 0;             ///< when its pause ends
};

static_assert(sizeof(OutputPort) == 64 && sizeof(Sender) == 32);

struct alignas(64) QueuePair {
  Id next = kNone;
  Id sender = 0;
  Id first_hop = 0;
  std::uint32_t packets_per_message = 1;
  std::uint32_t packets_left = 1;  ///< of this message
  std::uint32_t messages_allowed = 1;
  std::uint8_t full_size = 0;  ///< into `Network::sizes`
  std::uint8_t last_size = 0;
  /// Acknowledgements are not simulated if the path's buffers fill before the send queue does.
  bool acknowledged = false;
  bool is_probe = false;
  Id flow = 0;
  std::uint32_t marks = 0;
  std::uint64_t bytes = 0;
  Time way_back = 0;  ///< for a notice of a mark or an acknowledgement
  TrafficSource* source = nullptr;
};

struct PacketSize {
  std::uint32_t payload = 0;
  std::uint32_t credits = 0;
};

/// A flow, as the ports that it leaves by.
struct RoutedFlow {
  PortPath path;
  FlowShape shape;
  std::vector<PortPath> other_rails;
  /// The flows of one collective have the same group and number of rails, and are sorted by sender.
  Id group = 0;

  [[nodiscard]] unsigned bulk_pairs() const {
    return shape.has_bulk() ? shape.queue_pairs * static_cast<unsigned>(1 + other_rails.size()) : 0;
  }
};

struct Network {
  /// `probe_pause` is the mean time between a probe's return and the next. Throws Error.
  Network(const Topology& topology, std::span<const RoutedFlow> flows,
          std::unique_ptr<CongestionControl> cc, const Assumptions& assumptions, Time probe_pause,
          std::uint64_t seed = 1);

  /// Returns the first channel of the same link. That channel's number is also the link's id.
  [[nodiscard]] Id link_of(Id channel) const { return channel & ~last_lane; }
  /// Returns the link's index, counted from 0, as `ports` and `control` use it.
  [[nodiscard]] Id link_number(Id channel) const { return channel >> std::popcount(last_lane); }
  [[nodiscard]] PortRef port_of(Id channel) const { return ports[link_number(channel)]; }

  std::unique_ptr<CongestionControl> control;
  std::vector<std::unique_ptr<TrafficSource>> sources;  ///< the first is for all bulk traffic

  Id last_lane = 0;  ///< one less than the channels of each link, which are a power of two
  std::array<std::uint8_t, 16> lane_levels{};  ///< the SL of the first flow on each of those
  std::int32_t buffer_credits = 0;
  Time delay = 0;
  double threshold_scale = 1;

  std::vector<OutputPort> outputs;  ///< by channel
  /// Each link has a port here. An adapter's port 0 stands for its path to the host's memory.
  std::vector<PortRef> ports;
  std::vector<Queue> queues;
  std::vector<Hop> hops;
  /// Under adaptive routing, the hops that a packet can choose between form a ring. This gives each
  /// hop's successor in its ring.
  std::vector<Id> other_hops;
  std::vector<Sender> senders;
  std::vector<QueuePair> pairs;

  std::vector<PacketSize> sizes;
  std::vector<Time> paces;  ///< the different times that packets take to send
  std::vector<Id> pace_of;  ///< by a link's `speed` plus a packet's size
};

}  // namespace ibccsweep::model
