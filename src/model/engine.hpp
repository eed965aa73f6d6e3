#pragma once

#include <functional>
#include <vector>

#include "model/events.hpp"

namespace ibccsweep::model {

/// Moves packets through a network, one event at a time. The same seed gives the same run.
///
/// A hop takes two events: the packet's last byte leaves its port, and one `delay` later it is in
/// the next buffer while the credits for the last one are back.
class Engine {
 public:
  /// Says where every packet is. It counts the packets themselves, so it can check the credits.
  struct PacketAudit {
    std::uint64_t packets = 0;
    /// By channel: the credits of the packets in the buffer that it feeds, or on their way to it.
    std::vector<std::int32_t> held;
    /// The channels that wait for credits which can never come.
    std::vector<Id> deadlocked;
  };

  Engine(Network network, std::uint64_t seed);

  /// Calls `poll` every few milliseconds of real time, so that it can throw.
  void run_until(Time end, const std::function<void()>& poll);

  /// Returns the network, whose timers and stall times `run_until` has brought up to date.
  [[nodiscard]] const Network& network() const { return net_; }
  [[nodiscard]] std::uint64_t made() const { return made_; }
  [[nodiscard]] std::uint64_t delivered() const { return delivered_; }
  [[nodiscard]] std::uint64_t hops() const { return hops_; }
  [[nodiscard]] PacketAudit audit() const;

 private:
  struct Cell {
    Packet packet;
    Id next = kNone;
  };

  /// Handles the next event. Returns false if none is due before `end`.
  bool step(Time end);
  void look_ahead_of_arrivals() const;
  void look_ahead_of_departures(const FixedDelayQueue& events) const;
  template <typename ChannelAt>
  void look_ahead_of_service(const ChannelAt& channel_at) const;
  void fetch_output(Id channel) const;

  Link& link_of(Id channel) { return net_.outputs[net_.link_of(channel)].link; }

  // These move packets through the fabric.
  void enqueue(Packet packet, Hop hop);
  void serve(Id link);
  void transmit(Packet packet, Hop hop);
  void finish_sending(FixedDelayQueue::Entry entry);
  void arrive(Packet packet);
  [[nodiscard]] Id least_loaded(Id first) const;
  void give_credits(Id channel, std::uint32_t credits);

  // These act for the hosts.
  void post(Id pair);
  void make_ready(Id pair);
  void offer(Id sender);
  void inject(Id sender);
  void leave_source(Id sender, Time pace);
  void deliver(Id pair, Packet packet);
  void handle(TimedEvent event);

  Network net_;
  Random random_;
  Time now_ = 0;

  FixedDelayQueue cables_;
  std::vector<FixedDelayQueue> departures_;  ///< one for each of the network's paces
  TimedEvents timed_events_;
  std::vector<TrafficSource::Post> posts_;
  std::vector<Cell> cells_;  ///< of the packets that wait in queues
  Id free_cell_ = kNone;

  std::uint64_t made_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t hops_ = 0;
};

}  // namespace ibccsweep::model
