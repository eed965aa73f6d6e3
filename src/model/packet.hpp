#pragma once

#include "model/units.hpp"

namespace ibccsweep::model {

/// A way out of a port, and the choices that a packet has at the far end of its cable.
struct Hop {
  /// As `onward`, this says that the far end is the last switch, where the route's own last hop is.
  static constexpr Id kLastSwitch = kNone;

  Id channel = kNone;
  Id onward = 0;              ///< the first of `choices` neighbours in `Network::hops`
  std::uint16_t choices = 0;  ///< 0 if the far end is the packet's destination
};

/// The hops between the switches are shared by all routes that lead to the same place.
struct Route {
  Hop first;
  Id last = kNone;  ///< the hop from the last switch, in `Network::hops`
};

struct alignas(32) Packet {
  enum class Kind : std::uint8_t {
    data,
    marked_data,
    // These go from the receiver of a queue pair back to its sender.
    acknowledgement,  ///< of a whole message
    notice,           ///< of a marked packet
    request,          ///< for the next message
  };

  Id channel = kNone;  ///< the one that it waits for, or travels on
  Id onward = 0;       ///< as in Hop
  std::uint16_t choices = 0;
  std::uint8_t size = 0;  ///< into `Network::sizes`
  Kind kind = Kind::data;
  std::uint32_t credits = 0;
  Id last = kNone;      ///< as in Route
  Id previous = kNone;  ///< the channel whose buffer it is still in; kNone at its source
  Id pair = 0;
  Id next = kNone;  ///< in its queue

  [[nodiscard]] bool is_data() const { return kind <= Kind::marked_data; }
  /// The place in `Network::hops` of its choices at the far end of its cable.
  [[nodiscard]] Id first_choice() const { return onward == Hop::kLastSwitch ? last : onward; }
  void take(const Hop& hop) {
    channel = hop.channel;
    onward = hop.onward;
    choices = hop.choices;
  }
};

static_assert(sizeof(Packet) == 32);

}  // namespace ibccsweep::model
