#pragma once

#include <optional>
#include <vector>

#include "model/units.hpp"

namespace ibccsweep::model {

/// Decides when a queue pair posts its next message. It starts with a full send queue.
class TrafficSource {
 public:
  TrafficSource() = default;
  TrafficSource(const TrafficSource&) = delete;
  TrafficSource& operator=(const TrafficSource&) = delete;
  virtual ~TrafficSource() = default;

  /// A message has been acknowledged. Returns when the next one is posted; nothing for at once.
  virtual std::optional<Time> acknowledged(Time now, Random& random) = 0;
};

/// Keeps its send queue full.
class BulkSource : public TrafficSource {
 public:
  std::optional<Time> acknowledged(Time /*now*/, Random& /*random*/) override {
    return std::nullopt;
  }
};

/// Sends one small message at a time, and notes how long each takes.
class ProbeSource : public TrafficSource {
 public:
  struct Sample {
    Time back = 0;
    Time round_trip = 0;
  };

  explicit ProbeSource(Time mean_pause) : mean_pause_(mean_pause) {}

  std::optional<Time> acknowledged(Time now, Random& random) override {
    samples_.push_back({now, now - posted_});
    // At random, or probes would keep meeting the same phase of the other traffic.
    return posted_ = now + static_cast<Time>(random.next() % (2 * mean_pause_ + 1));
  }

  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
  /// When the probe that has not come back was posted, or will be.
  [[nodiscard]] Time posted() const { return posted_; }

 private:
  Time mean_pause_;
  Time posted_ = 0;
  std::vector<Sample> samples_;
};

}  // namespace ibccsweep::model
