#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "model/units.hpp"
#include "topology/topology.hpp"

namespace ibccsweep::model {

/// A mechanism supplies this part of the model: how switches mark packets and senders slow down.
///
/// The engine calls it only for ports with a backlog and for senders that are being limited, so an
/// uncongested packet costs no virtual call. Links and senders are numbered from 0 as they are
/// added.
class CongestionControl {
 public:
  /// A packet that is about to leave a switch.
  struct Departure {
    Time now = 0;
    std::uint32_t backlog = 0;  ///< the credits of the packets that wait behind it
    std::uint32_t credits = 0;  ///< its own size
    bool is_root = false;       ///< the port has credits to spare, so the congestion starts here
    std::uint8_t service_level = 0;  ///< of the first flow on its virtual lane
  };

  /// The first queue pair of a sender.
  struct Connection {
    PortRef from;
    PortRef to;
    unsigned service_level = 0;
    Gbps line_rate;
  };

  CongestionControl() = default;
  CongestionControl(const CongestionControl&) = delete;
  CongestionControl& operator=(const CongestionControl&) = delete;
  virtual ~CongestionControl() = default;

  /// Returns the least backlog, in credits, at which `marks` is to be called; kNone for never.
  virtual std::uint32_t add_switch_port(Id link, PortRef port, std::uint32_t buffer_credits) = 0;
  virtual bool marks(Id link, const Departure& packet, Random& random) = 0;

  /// Whether all queue pairs of one SL of this adapter port are one sender.
  [[nodiscard]] virtual bool limits_whole_level(PortRef port) = 0;
  virtual void add_sender(const Connection& connection) = 0;
  /// A receiver's notice of a marked packet has come back to the sender.
  virtual void notify(Id sender, Time now) = 0;
  /// How long the sender must pause after a packet that starts `now` and takes `packet_time`.
  /// Nothing means no pause, and none until the next `notify`.
  virtual std::optional<Time> pause_after(Id sender, Time now, Time packet_time) = 0;

  // These serve the measurement. The last two describe the time that `advance_to` was last given.

  virtual void advance_to(Time now) = 0;
  /// How hard the sender is throttled, in the mechanism's own steps.
  [[nodiscard]] virtual double throttling(Id sender) const = 0;
  /// Whether it is slowed down, and would speed up if no more notices came.
  [[nodiscard]] virtual bool is_recovering(Id sender) const = 0;
};

/// Each simulated step gets a new CongestionControl from this factory.
using ControlFactory = std::function<std::unique_ptr<CongestionControl>()>;

}  // namespace ibccsweep::model
