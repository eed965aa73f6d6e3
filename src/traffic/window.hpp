#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "workload/flows/report.hpp"

namespace ibccsweep {

/// The clock of one step, and the count of what this rank's flows have sent by it.
class Window {
 public:
  struct Times {
    Clock::time_point start;
    Seconds warmup{0};
    Seconds length{0};
    /// Set if the window may be ended early. The series then starts fine, and coarsens as it grows.
    bool open_ended = false;
  };
  /// A Watch is called every few milliseconds, and returns true to close the window.
  using Watch = std::function<bool(bool measuring)>;

  Window(Times times, std::size_t flows, std::size_t samples, Watch watch);

  /// Sets the time that the calls below use. Returns false once the window has closed.
  bool tick(Clock::time_point now = Clock::now());
  [[nodiscard]] Clock::time_point now() const { return now_; }
  [[nodiscard]] bool is_measuring() const { return now_ >= opens_ && now_ < closes_; }
  /// Whether the window has closed on every rank. Ranks hear of an early end at different times,
  /// and one that left a collective before this would stall the others within their windows.
  [[nodiscard]] bool is_over() const { return now_ >= closes_ + time_to_hear_; }

  /// Counts bytes that have just been acknowledged.
  void count(std::size_t flow, std::uint64_t bytes);
  /// Records a probe that has just come back. One that was under way when the window closed counts
  /// too, because otherwise the worst delays would be left out.
  void probe(std::size_t flow, Clock::time_point sent);
  /// Records a burst or a round that has just ended, or has been given up. One that was unfinished
  /// when the window closed counts with its time until then, if that already made it the slowest.
  void round(std::size_t flow, Clock::time_point began);
  /// A program that does its own measuring calls this in place of `count`.
  void set_rate(std::size_t flow, Gbps rate) { tallies_.at(flow).gbps = rate; }

  [[nodiscard]] FlowResult result(std::size_t flow, const FlowShape& shape) const;
  /// Returns nothing if no burst or round fell within the window.
  [[nodiscard]] std::optional<RoundTime> round_time(std::size_t flow) const;
  /// Whether so few of its messages ended within the window that one more or less would matter.
  [[nodiscard]] bool is_coarse(std::size_t flow) const {
    return !tallies_.at(flow).gbps && tallies_.at(flow).counts < 20;
  }

 private:
  struct Tally {
    std::uint64_t bytes = 0;
    std::uint64_t counts = 0;
    std::vector<std::uint64_t> series;
    std::vector<float> probes;
    std::deque<float> rounds;  ///< A vector would hold up the traffic each time that it grew.
    float slowest_whole_round = 0;
    std::optional<Gbps> gbps;
  };

  void coarsen();

  Clock::time_point start_;
  Clock::time_point opens_;
  Clock::time_point closes_;
  Clock::time_point now_;
  Clock::time_point next_watch_;
  Clock::duration time_to_hear_;
  Watch watch_;

  std::vector<Tally> tallies_;
  std::size_t samples_;
  Clock::duration interval_;
  std::size_t sample_ = 0;
};

}  // namespace ibccsweep
