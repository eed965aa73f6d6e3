#pragma once

#include <functional>
#include <vector>

#include "model/events.hpp"
#include "model/network.hpp"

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
    std::vector<std::uint32_t> held;
    /// The channels that wait for credits which can never come.
    std::vector<Id> deadlocked;
  };

  Engine(Network network, std::uint64_t seed);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() = default;

  /// Calls `poll` every few milliseconds of real time, so that it can throw.
  void run_until(Time end, const std::function<void()>& poll);

  /// Returns the network, whose stall times `run_until` has brought up to date.
  [[nodiscard]] const Network& network() const { return net_; }
  [[nodiscard]] std::uint64_t made() const { return made_; }
  [[nodiscard]] std::uint64_t delivered() const { return delivered_; }
  [[nodiscard]] std::uint64_t hops() const { return hops_; }
  [[nodiscard]] bool has_marked() const { return has_marked_; }
  [[nodiscard]] PacketAudit audit() const;

 private:
  /// Handles the next event. Returns false if none is due before `end`.
  bool step(Time end);
  void look_ahead_of_arrivals() const;
  void look_ahead_of_departures(const FixedDelayQueue& events) const;
  void fetch_output(Id channel) const;
  void fetch_first_packet(Id channel) const;

  Link& link_of(Id channel) { return net_.outputs[net_.link_of(channel)].link; }

  // These move packets through the fabric. An `id` is a place in `packets_`.
  void enqueue(Id id);
  /// Returns the credits of the channel's first packet, or 0 if it cannot send one now.
  std::uint32_t ready_credits(Id channel);
  void serve(Id link);
  void transmit(Id id);
  void let_cc_see(Packet& packet, const Channel& channel);
  void finish_sending();
  void arrive(Id id);
  [[nodiscard]] Id least_loaded(const Packet& packet) const;
  void give_credits(Id channel, std::uint32_t credits);

  // These act for the hosts.
  void make_ready(Id pair);
  void offer(Id sender);
  void inject(Id sender);
  void leave_source(Id sender, Time pace);
  void send(Id pair, const Route& route, Packet::Kind kind,
            std::uint8_t size = Network::kReplySize);
  void deliver(Id id);
  void handle(TimedEvent event);

  Network net_;
  Random random_;
  Time now_ = 0;

  FixedDelayQueue cables_;
  FixedDelayQueues departures_;  ///< one for each of the network's paces
  TimedEvents timed_events_;
  Hosts hosts_{timed_events_, net_.host_delay};
  std::vector<Packet> packets_;  ///< Sending a packet may move all the others.
  Id free_packet_ = kNone;

  std::uint64_t made_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t hops_ = 0;
  bool has_marked_ = false;
};

}  // namespace ibccsweep::model
