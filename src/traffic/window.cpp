#include "traffic/window.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kWatchInterval{10};

float in_microseconds(Clock::duration span) {
  return std::chrono::duration<float, std::micro>(span).count();
}

Clock::duration in_ticks(Seconds span) { return std::chrono::round<Clock::duration>(span); }

double rate_of(std::uint64_t bytes, Seconds span) {
  return span > 0s ? static_cast<double>(bytes) * 8e-9 / span.count() : 0;
}

}  // namespace

Window::Window(Times times, std::size_t flows, std::size_t samples, Watch watch)
    : start_(times.start),
      opens_(start_ + in_ticks(times.warmup)),
      closes_(opens_ + in_ticks(times.length)),
      now_(start_),
      next_watch_(start_),
      time_to_hear_(times.open_ended ? 5 * kWatchInterval : 0ms),
      watch_(std::move(watch)),
      tallies_(flows),
      samples_(samples),
      interval_(times.open_ended ? Clock::duration(10ms)
                                 : std::max<Clock::duration>(
                                       (closes_ - start_) / static_cast<int>(samples), 1ns)) {}

bool Window::tick(Clock::time_point now) {
  now_ = std::max(now, start_);
  if (now_ >= closes_) return false;
  if (now_ >= next_watch_) {
    next_watch_ = now_ + kWatchInterval;
    if (watch_(now_ >= opens_)) closes_ = std::max(now_, opens_);
  }
  while ((sample_ = (now_ - start_) / interval_) > samples_) coarsen();
  return now_ < closes_;
}

void Window::coarsen() {
  interval_ *= 2;
  for (Tally& tally : tallies_) {
    std::vector<std::uint64_t> halved((tally.series.size() + 1) / 2);
    for (std::size_t i = 0; i < tally.series.size(); ++i) halved[i / 2] += tally.series[i];
    tally.series = std::move(halved);
  }
}

void Window::count(std::size_t flow, std::uint64_t bytes) {
  if (now_ >= closes_) return;
  Tally& tally = tallies_[flow];
  if (now_ >= opens_) {
    tally.bytes += bytes;
    ++tally.counts;
  }
  if (tally.series.size() <= sample_) tally.series.resize(sample_ + 1);
  tally.series[sample_] += bytes;
}

void Window::probe(std::size_t flow, Clock::time_point sent) {
  if (now_ < opens_) return;
  tallies_[flow].probes.push_back(in_microseconds(now_ - sent));
}

void Window::round(std::size_t flow, Clock::time_point began) {
  if (now_ < opens_) return;
  Tally& tally = tallies_[flow];
  const float time = in_microseconds(std::min(now_, closes_) - began);
  if (now_ < closes_) {
    tally.slowest_whole_round = std::max(tally.slowest_whole_round, time);
  } else if (time <= tally.slowest_whole_round) {
    return;
  }
  tally.rounds.push_back(time);
}

std::optional<RoundTime> Window::round_time(std::size_t flow) const {
  const std::deque<float>& rounds = tallies_.at(flow).rounds;
  if (rounds.empty()) return std::nullopt;
  return RoundTime::of({rounds.begin(), rounds.end()});
}

FlowResult Window::result(std::size_t flow, const FlowShape& shape) const {
  const Tally& tally = tallies_.at(flow);
  FlowResult result{.gbps = tally.gbps, .interval = interval_};
  if (!tally.probes.empty()) result.latency = Latency::of(tally.probes);
  if (!shape.has_bulk() || tally.gbps) return result;

  result.gbps = Gbps(rate_of(tally.bytes, closes_ - opens_));
  const std::size_t whole_intervals = (closes_ - start_) / interval_;
  for (std::size_t i = 0; i < whole_intervals; ++i) {
    result.series.push_back(rate_of(i < tally.series.size() ? tally.series[i] : 0, interval_));
  }
  return result;
}

}  // namespace ibccsweep
