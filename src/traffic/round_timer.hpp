#pragma once

#include "traffic/flow_end.hpp"
#include "traffic/window.hpp"

namespace ibccsweep {

/// Times the bursts of one queue pair, or one rank's rounds of a collective, and the rests between.
class RoundTimer {
 public:
  /// `index` is that of `end` in the window. Each `lane` of a flow has rests of its own.
  static RoundTimer of_bursts(const FlowEnd& end, std::size_t index, std::size_t lane);
  /// All ranks of the collective get the same rests, except that in a gather only the root rests.
  static RoundTimer of_collective(const FlowEnd& end, const CollectivePlace& place);

  [[nodiscard]] bool is_running() const { return began_.has_value(); }
  /// Whether the next round may begin. No rest outlasts the window.
  [[nodiscard]] bool is_due(const Window& window) const {
    return !is_running() && (window.now() >= due_ || window.is_over());
  }
  [[nodiscard]] std::uint64_t rounds_ended() const { return rounds_; }

  void begin(Clock::time_point now = Clock::now()) { began_ = now; }
  /// Records the running round, if there is one, as ending at the window's time, and starts a rest.
  void end(Window& window);

 private:
  RoundTimer(std::size_t index, std::optional<Seconds> pause, std::uint64_t seed)
      : index_(index), pause_(pause), seed_(seed) {}

  std::size_t index_;
  std::optional<Seconds> pause_;
  std::uint64_t seed_;
  std::uint64_t rounds_ = 0;
  std::optional<Clock::time_point> began_;
  Clock::time_point due_;
};

}  // namespace ibccsweep
