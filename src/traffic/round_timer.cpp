#include "traffic/round_timer.hpp"

#include "support/hash.hpp"

namespace ibccsweep {

RoundTimer RoundTimer::of_bursts(const FlowEnd& end, std::size_t index, std::size_t lane) {
  return {index, end.shape.pause, mix(lane, end.number)};
}

RoundTimer RoundTimer::of_collective(const FlowEnd& end, const CollectivePlace& place) {
  return {place.first_end, place.follows_root() ? std::nullopt : end.shape.pause, end.flow.group};
}

void RoundTimer::end(Window& window) {
  if (!began_) return;
  window.round(index_, *began_);
  began_.reset();
  due_ = window.now();
  if (pause_) due_ += std::chrono::round<Clock::duration>(rest_after(rounds_, *pause_, seed_));
  ++rounds_;
}

}  // namespace ibccsweep
