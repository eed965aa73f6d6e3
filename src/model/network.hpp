#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "cc/settings.hpp"
#include "flows/plan.hpp"
#include "model/assumptions.hpp"
#include "topology/topology.hpp"

// The part of a fabric that some flows use, laid out flat for the engine.
//
// A `Link` is an output port. It has a `Channel` for each virtual lane in use, which holds the
// credits for the input buffer at the cable's far end. Packets in that buffer wait in one `Queue`
// per output, so they share its room but do not block one another. A channel serves its queues in
// turn. At a host, each queue is fed by a `Gate`, which is where CC slows a sender down.
namespace ibccsweep::model {

/// In picoseconds.
using Time = std::int64_t;
using Id = std::uint32_t;

inline constexpr Id kNone = std::numeric_limits<Id>::max();
inline constexpr Time kNever = std::numeric_limits<Time>::max();

inline Time to_time(Seconds span) { return std::llround(span.count() * 1e12); }
inline Seconds to_seconds(Time time) { return Seconds(static_cast<double>(time) * 1e-12); }

/// A queue of ids that is threaded through the `next` of what they name.
struct Chain {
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
  bool in_victim_mask = false;
  std::uint8_t turn = 0;             ///< the virtual lane to ask first
  std::uint8_t smallest_marked = 0;  ///< in credits
  std::uint32_t speed = 0;           ///< its row in `Network::pace_of`
  std::uint32_t threshold = kNone;   ///< the backlog, in credits, above which it marks
  std::uint32_t mark_chance = 0;     ///< out of 2^32 - 1
  Time stalled_since = kNever;       ///< with packets to send, and no credits for any
  Time stalled = 0;
  Time sending = 0;
};

struct Channel {
  std::int32_t credits = 0;
  std::uint32_t backlog = 0;  ///< in credits
  Chain queues;               ///< those that have packets
  bool starved = false;       ///< it has lacked credits since its last packet
};

/// All that a packet needs of a port, in one cache line. Of a link's outlets, only the first one's
/// `link` is in use.
struct alignas(64) Outlet {
  Channel channel;
  Link link;
};

struct Queue {
  Chain packets;
  Id next = kNone;
};

/// A step of a lane's path. Before the first and after the last is one with no channel, whose
/// `queue` is the lane.
struct Hop {
  Id channel = kNone;
  Id queue = kNone;
};

/// An index into the congestion control table, for a queue pair or a whole SL of a port. It feeds
/// the queue that has its own number.
struct alignas(64) Gate {
  Chain lanes;         ///< those that have something to send
  bool armed = false;  ///< it has a packet at the port, or is waiting out a delay
  std::uint16_t index = 0;
  std::uint16_t floor = 0;
  std::uint16_t increase = 0;
  Id channel = 0;
  std::uint32_t echoes = 0;
  Time period = 0;  ///< of the timer
  Time next_tick = kNever;
  Time opens = 0;
  std::span<const TableEntry> table;

  /// Catches up with the timer, which so needs no events.
  void decay(Time now);
  void take_echo(Time now);
};

static_assert(sizeof(Outlet) == 64 && sizeof(Gate) == 64);

/// A queue pair.
struct alignas(64) Lane {
  Id next = kNone;
  Id gate = 0;
  Id first_hop = 0;
  std::uint32_t packets_per_message = 1;
  std::uint32_t packets_left = 1;  ///< of this message
  std::uint32_t messages_allowed = 1;
  std::uint8_t full_size = 0;  ///< into `Network::sizes`
  std::uint8_t last_size = 0;
  /// False where the buffers on the way fill before the send queue does, which saves the events.
  bool acknowledged = false;
  bool is_probe = false;
  Id flow = 0;
  std::uint32_t marks = 0;
  std::uint64_t bytes = 0;
  Time way_back = 0;  ///< for an echo or an acknowledgement
  Time probe_sent = kNever;
};

struct PacketSize {
  std::uint32_t payload = 0;
  std::uint32_t credits = 0;
};

/// A flow, as the ports that it leaves by.
struct RoutedFlow {
  std::vector<PortRef> path;
  FlowShape shape;
};

/// What a device holds: a switch by its port 0, and an adapter by its port. The settings must
/// outlive the network.
using SettingsOf = std::function<const Settings&(PortRef)>;

struct Network {
  /// Throws Error.
  Network(const Topology& topology, std::span<const RoutedFlow> flows, const SettingsOf& settings,
          const Assumptions& assumptions);

  /// The first channel of the same link, by whose number the link is known too.
  [[nodiscard]] Id link_of(Id channel) const { return channel & ~last_lane; }
  [[nodiscard]] PortRef port_of(Id channel) const { return ports[channel / (last_lane + 1)]; }

  Id last_lane = 0;  ///< one less than the channels of each link, which are a power of two
  std::int32_t buffer_credits = 0;
  Time delay = 0;

  std::vector<Outlet> outlets;  ///< by channel
  /// One for each link. Port 0 of an adapter stands for its own way to memory.
  std::vector<PortRef> ports;
  std::vector<Queue> queues;
  std::vector<Hop> hops;
  std::vector<Gate> gates;
  std::vector<Lane> lanes;

  std::vector<PacketSize> sizes;
  std::vector<Time> paces;  ///< the different times that packets take to send
  std::vector<Id> pace_of;  ///< by a link's `speed` plus a packet's size
};

}  // namespace ibccsweep::model
