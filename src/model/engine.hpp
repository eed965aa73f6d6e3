#pragma once

#include <functional>
#include <vector>

#include "model/calendar.hpp"

namespace ibccsweep::model {

/// Moves packets through a network, one event at a time. The same seed gives the same run.
///
/// A hop takes two events: the packet's last byte leaves its port, and one `delay` later it is in
/// the next buffer while the credits for the last one are back.
class Engine {
 public:
  struct ProbeSample {
    Id lane = 0;
    Time back = 0;
    Time round_trip = 0;
  };

  /// Where every packet is, by counting them: nothing here is taken from the credits.
  struct Census {
    std::uint64_t packets = 0;
    /// By channel: the credits of the packets in the buffer that it feeds, or on their way to it.
    std::vector<std::int32_t> held;
    /// The channels that wait for credits which can never come.
    std::vector<Id> deadlocked;
  };

  Engine(Network network, Time probe_gap, std::uint64_t seed);

  /// Calls `poll` every few milliseconds of real time, so that it can throw.
  void run_until(Time end, const std::function<void()>& poll);

  /// With its timers and stalls brought up to date by `run_until`.
  [[nodiscard]] const Network& network() const { return net_; }
  [[nodiscard]] const std::vector<ProbeSample>& probes() const { return probes_; }
  [[nodiscard]] std::uint64_t made() const { return made_; }
  [[nodiscard]] std::uint64_t delivered() const { return delivered_; }
  [[nodiscard]] std::uint64_t hops() const { return hops_; }
  [[nodiscard]] Census census() const;

 private:
  struct Cell {
    Packet packet;
    Id next = kNone;
  };

  /// False once nothing more is due before `end`.
  bool step(Time end);
  void look_ahead_of_arrivals() const;
  void look_ahead_of_departures(const Conveyor& conveyor) const;
  template <typename ChannelAt>
  void look_ahead_of_service(const ChannelAt& channel_at) const;
  void fetch_outlet(Id channel) const;

  Link& link_of(Id channel) { return net_.outlets[net_.link_of(channel)].link; }

  // In the fabric.
  void enqueue(Packet packet, Hop hop);
  void serve(Id link);
  void transmit(Packet packet, Hop hop);
  void finish_sending(Conveyor::Entry entry);
  void arrive(Packet packet);
  void give_credits(Id channel, std::uint32_t credits);

  // In the hosts.
  void make_ready(Id lane);
  void offer(Id gate);
  void inject(Id gate);
  void leave_source(Id gate, Time pace);
  void deliver(Id lane, Packet packet);
  void ring(Alarm alarm);

  std::uint64_t random();

  Network net_;
  Time probe_gap_;
  std::uint64_t random_state_;
  Time now_ = 0;

  Conveyor cables_;
  std::vector<Conveyor> senders_;  ///< one for each of the network's paces
  Alarms alarms_;
  std::vector<Cell> cells_;  ///< of the packets that wait in queues
  Id free_cell_ = kNone;

  std::vector<ProbeSample> probes_;
  std::uint64_t made_ = 0;
  std::uint64_t delivered_ = 0;
  std::uint64_t hops_ = 0;
};

}  // namespace ibccsweep::model
