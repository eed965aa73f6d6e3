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
    std::uint8_t lane = 0;      ///< the virtual lanes in use are numbered from 0
    std::uint8_t service_level = 0;
  };

  /// The backlogs, in credits, from which a switch port acts. kNone stands for never.
  struct PortRules {
    std::uint32_t watches_from = kNone;  ///< `marks` is called from this backlog on.
    std::uint32_t marks_from = kNone;  ///< It never marks unless the backlog has once reached this.
  };

  struct SenderRules {
    unsigned notice_level = 0;   ///< the SL on which the receiver's notices return
    bool starts_slowed = false;  ///< whether it may pause before any notice has come
  };

  /// How far a sender is slowed.
  struct Throttling {
    double level = 0;  ///< in the mechanism's own steps
    double share = 1;  ///< of its link's rate that it may use
    /// Whether it is slowed down, and would speed up if no more notices came.
    bool is_recovering = false;
    /// The sum of the shares by which recovery has raised its rate so far. Cuts are in proportion
    /// to the rate, so a sender forgets its past as this sum grows. Reaching the highest or the
    /// lowest rate makes it forget at once, and adds 1.
    double regained = 0;
    Time longest_memory = 0;  ///< of the timers and averages that steer it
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

  virtual PortRules add_switch_port(Id link, PortRef port, std::uint32_t buffer_credits) = 0;
  virtual bool marks(Id link, const Departure& packet, Random& random) = 0;

  /// Whether all queue pairs of one SL of this adapter port are one sender.
  [[nodiscard]] virtual bool limits_whole_level(PortRef port) = 0;
  virtual SenderRules add_sender(const Connection& connection) = 0;
  /// Whether the receiver answers a marked packet of this sender, which arrives `now`.
  virtual bool sends_notice(Id /*sender*/, Time /*now*/) { return true; }
  /// A receiver's notice of a marked packet has come back to the sender.
  virtual void notify(Id sender, Time now) = 0;
  /// How long the sender must pause after a packet that starts `now` and takes `packet_time`.
  /// Nothing means no pause, and none until the next `notify`.
  virtual std::optional<Time> pause_after(Id sender, Time now, Time packet_time) = 0;

  /// Serves the measurement. It must not change what the sender does.
  [[nodiscard]] virtual Throttling throttling(Id sender, Time now) = 0;
};

/// Each simulated step gets a new CongestionControl from this factory.
using ControlFactory = std::function<std::unique_ptr<CongestionControl>()>;

}  // namespace ibccsweep::model
