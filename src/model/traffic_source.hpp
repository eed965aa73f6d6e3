#pragma once

#include <map>
#include <vector>

#include "model/events.hpp"
#include "workload/flows/collective.hpp"

namespace ibccsweep::model {

/// Lets a traffic source have the hosts act. A host does so `host_delay` after the time it is
/// given.
class Hosts {
 public:
  Hosts(TimedEvents& events, Time host_delay) : events_(events), host_delay_(host_delay) {}

  void send_message(Id pair, Time when) {
    events_.push({when + host_delay_, pair, TimedEvent::Kind::message});
  }
  /// Has the pair's receiver ask its sender for a message.
  void request_message(Id pair, Time when) {
    events_.push({when + host_delay_, pair, TimedEvent::Kind::request});
  }

 private:
  TimedEvents& events_;
  Time host_delay_;
};

/// Decides when queue pairs send their next messages, and notes how long their work takes.
class TrafficSource {
 public:
  struct Completion {
    Time end = 0;
    Time length = 0;
  };

  TrafficSource() = default;
  TrafficSource(const TrafficSource&) = delete;
  TrafficSource& operator=(const TrafficSource&) = delete;
  virtual ~TrafficSource() = default;

  virtual void start(Hosts& /*hosts*/) {}
  /// A whole message of `pair` has reached its receiver.
  virtual void delivered(Id /*pair*/, Time /*now*/, Hosts& /*hosts*/) {}
  /// The acknowledgement of a message has come back to its sender.
  virtual void acknowledged(Id /*pair*/, Time /*now*/, Hosts& /*hosts*/) {}
  /// When the oldest work that is not complete began, or will begin.
  [[nodiscard]] virtual Time busy_since() const { return kNever; }
  /// How many completions each round has.
  [[nodiscard]] virtual std::size_t ranks() const { return 1; }
  [[nodiscard]] const std::vector<Completion>& completions() const { return completions_; }

 protected:
  void complete(Time start, Time now) { completions_.push_back({now, now - start}); }

 private:
  std::vector<Completion> completions_;
};

/// Keeps the send queue full.
class BulkSource : public TrafficSource {
 public:
  void acknowledged(Id pair, Time now, Hosts& hosts) override { hosts.send_message(pair, now); }
};

/// The rests after a source's rounds. They are random, or its messages would keep meeting the same
/// phase of other traffic. They depend only on the seed, so all CC settings get the same.
struct Rests {
  Seconds mean{0};
  std::uint64_t seed = 0;

  [[nodiscard]] Time after(std::uint64_t round) const {
    return mean > Seconds(0) ? to_time(rest_after(round, mean, seed)) : 0;
  }
};

/// Sends one message at a time on one queue pair, and rests after each: a probe, or bursts.
class PausingSource : public TrafficSource {
 public:
  PausingSource(Id pair, Rests rests) : pair_(pair), rests_(rests) {}

  void start(Hosts& hosts) override { hosts.send_message(pair_, 0); }
  void acknowledged(Id pair, Time now, Hosts& hosts) override;
  [[nodiscard]] Time busy_since() const override { return posted_; }

 private:
  Id pair_;
  Rests rests_;
  Time posted_ = 0;
};

/// Repeats a collective operation, in the order that CollectiveRound gives.
class CollectiveSource : public TrafficSource {
 public:
  /// The sending and the receiving rank of a flow.
  using Ends = std::pair<std::size_t, std::size_t>;

  /// The queue pairs are numbered from `first_pair`, with `stripes` in a row for each of `flows`.
  CollectiveSource(CollectiveRound round, const std::vector<Ends>& flows, Id first_pair, Id stripes,
                   Rests rests);

  void start(Hosts& hosts) override;
  void delivered(Id pair, Time now, Hosts& hosts) override;
  void acknowledged(Id pair, Time now, Hosts& hosts) override;
  [[nodiscard]] Time busy_since() const override;

  [[nodiscard]] std::size_t ranks() const override { return ranks_.size(); }

 private:
  struct Rank {
    std::uint64_t step = 0;   ///< counted through all rounds
    std::size_t awaited = 0;  ///< the acknowledgements and messages that its step still lacks
    Time began = 0;           ///< the start of its round
  };

  struct Flow {
    Ends ends;
    /// The messages that its receiver waits for. It is negative if they have come before their
    /// step.
    std::int64_t due = 0;
  };

  [[nodiscard]] Flow& flow_of(Id pair) { return flows_[(pair - first_pair_) / stripes_]; }
  /// In a gather, only the root takes steps. The others send whenever it asks them to.
  [[nodiscard]] bool is_gather() const { return round_.collective == Collective::gather; }
  void begin_step(std::size_t rank, Time now, Hosts& hosts);
  void count_off(std::size_t rank, Time now, Hosts& hosts);

  CollectiveRound round_;
  std::vector<Flow> flows_;
  std::map<Ends, Id> places_;  ///< in `flows_`
  std::vector<Rank> ranks_;
  Id first_pair_;
  Id stripes_;
  Rests rests_;
};

}  // namespace ibccsweep::model
