#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/units.hpp"

namespace ibccsweep::model {

/// Decides when queue pairs post their next messages, and notes how long their work takes.
class TrafficSource {
 public:
  struct Post {
    Id pair = 0;
    Time when = 0;
  };
  struct Completion {
    Time end = 0;
    Time length = 0;
  };

  TrafficSource() = default;
  TrafficSource(const TrafficSource&) = delete;
  TrafficSource& operator=(const TrafficSource&) = delete;
  virtual ~TrafficSource() = default;

  /// A message of `pair` has been acknowledged. Adds the messages that follow from that.
  virtual void acknowledged(Id pair, Time now, Random& random, std::vector<Post>& posts) = 0;

  /// When the oldest work that is not complete began, or will begin.
  [[nodiscard]] virtual Time busy_since() const { return kNever; }
  [[nodiscard]] const std::vector<Completion>& completions() const { return completions_; }

 protected:
  void complete(Time start, Time now) { completions_.push_back({now, now - start}); }

 private:
  std::vector<Completion> completions_;
};

/// Keeps the send queue full.
class BulkSource : public TrafficSource {
 public:
  void acknowledged(Id pair, Time now, Random& /*random*/, std::vector<Post>& posts) override {
    posts.push_back({pair, now});
  }
};

/// Sends one message at a time on one queue pair, and rests after each: a probe, or on/off traffic.
class PausingSource : public TrafficSource {
 public:
  /// Given its `own` random numbers, the source makes the same pauses under any CC settings.
  explicit PausingSource(Time mean_pause, std::optional<Random> own = std::nullopt)
      : mean_pause_(mean_pause), own_(own) {}

  void acknowledged(Id pair, Time now, Random& random, std::vector<Post>& posts) override;
  [[nodiscard]] Time busy_since() const override { return posted_; }

 private:
  Time mean_pause_;
  std::optional<Random> own_;
  Time posted_ = 0;
};

/// Repeats a collective operation. A rank begins a step once it has sent and received the last.
///
/// Each rank has the same number of queue pairs, to the ranks 1, 2, ... places after it, and its
/// steps take them in turn.
class CollectiveSource : public TrafficSource {
 public:
  /// `pairs` are by rank, and then by distance. Only each rank's first starts with a message.
  CollectiveSource(std::vector<Id> pairs, std::size_t ranks, std::size_t steps);

  void acknowledged(Id pair, Time now, Random& random, std::vector<Post>& posts) override;
  [[nodiscard]] Time busy_since() const override;

 private:
  struct Rank {
    std::size_t step = 0;  ///< counted through all operations
    Time began = 0;
  };

  void advance(std::size_t rank, Time now, std::vector<Post>& posts);

  std::vector<Id> pairs_;
  std::map<Id, std::size_t> places_;
  std::vector<std::size_t> messages_;  ///< that each of `pairs_` has delivered
  std::vector<Rank> ranks_;
  std::size_t partners_;
  std::size_t steps_;
};

}  // namespace ibccsweep::model
