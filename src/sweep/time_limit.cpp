#include "sweep/time_limit.hpp"

#include "support/signals.hpp"
#include "workload/running_workload.hpp"

namespace ibccsweep {

TimeLimit::TimeLimit(std::optional<Deadline> window_end, std::optional<WallTime> until,
                     const Cluster& cluster, const Testbed& testbed)
    : window_end_(window_end), until_(until), cluster_(cluster), testbed_(testbed) {
  if (const auto limit = end()) {
    margin_ = std::min<Seconds>(kCleanupTimeout, (*limit - Clock::now()) / 10);
  }
}

std::optional<Deadline> TimeLimit::end() const {
  const auto limit = cluster_.time_limit();
  return limit && (!window_end_ || limit < window_end_) ? limit : window_end_;
}

void TimeLimit::begin_trial(Seconds length) const {
  const auto limit = end();
  if (!limit) return;
  const auto reserve = std::chrono::ceil<Clock::duration>(testbed_.time_to_restore() + margin_);
  const Deadline last_moment = *limit - reserve;
  const WallTime last_on_the_wall = until_.value_or(WallTime::max()) - reserve;
  if (after(length) > last_moment || length > last_on_the_wall - std::chrono::system_clock::now()) {
    throw TimeIsUp();
  }
  stop_at(last_moment, last_on_the_wall);
}

}  // namespace ibccsweep
