#include "model/measurement.hpp"

#include <set>

#include "model/engine.hpp"

namespace ibccsweep::model {
namespace {

/// The counters of all flows at one moment. Probes are in none of them.
struct Counts {
  std::vector<std::uint64_t> bytes;
  std::vector<std::uint64_t> marks;
  std::vector<std::uint64_t> echoes;

  Counts(const Network& network, std::size_t flows) : bytes(flows), marks(flows), echoes(flows) {
    for (const Lane& lane : network.lanes) {
      if (lane.is_probe) continue;
      bytes[lane.flow] += lane.bytes;
      marks[lane.flow] += lane.marks;
      echoes[lane.flow] += network.gates[lane.gate].echoes;
    }
  }
};

double gbps_in(std::uint64_t bytes, Time span) {
  return static_cast<double>(bytes) * 8e3 / static_cast<double>(span);
}

class Observer {
 public:
  Observer(Network network, std::span<const RoutedFlow> flows, const Schedule& schedule)
      : flows_(flows),
        opens_(to_time(schedule.warmup)),
        closes_(opens_ + std::max<Time>(to_time(schedule.window), 2)),
        interval_(std::max<Time>(closes_ / static_cast<Time>(schedule.samples), 1)),
        engine_(std::move(network), (closes_ - opens_) / probes_each(flows), schedule.seed),
        last_sample_(counts()) {
    measurement_.flows.resize(flows.size());
  }

  Measurement run(const std::function<void()>& poll) && {
    advance_to(opens_, poll);
    const Counts at_start = counts();
    const std::vector<Outlet> outlets_at_start = engine_.network().outlets;
    run_half(0, poll);
    const Counts halfway = counts();
    run_half(1, poll);

    sum_up_flows(at_start, halfway, counts());
    sum_up_probes();
    sum_up_ports(outlets_at_start);
    return std::move(measurement_);
  }

 private:
  /// Enough for a 99th percentile, and no load to speak of.
  static Time probes_each(std::span<const RoutedFlow> flows) {
    return flows.size() > 10'000 ? 100 : 1000;
  }

  [[nodiscard]] Counts counts() const { return {engine_.network(), flows_.size()}; }

  void advance_to(Time end, const std::function<void()>& poll) {
    for (; next_sample_ <= end; next_sample_ += interval_) {
      engine_.run_until(next_sample_, poll);
      take_sample();
    }
    engine_.run_until(end, poll);
  }

  void run_half(int half, const std::function<void()>& poll) {
    constexpr int kLooks = 16;
    for (int look = 1; look <= kLooks; ++look) {
      advance_to(opens_ + ((closes_ - opens_) * ((half * kLooks) + look) / (Time{2} * kLooks)),
                 poll);
      for_each_index([&](FlowOutcome& outcome, double index) {
        outcome.index_in_halves.at(half) += index / kLooks;
      });
    }
  }

  /// With each queue pair's share of its flow's mean index.
  template <typename Visit>
  void for_each_index(const Visit& visit) {
    const Network& network = engine_.network();
    for (const Lane& lane : network.lanes) {
      if (lane.is_probe) continue;
      visit(measurement_.flows[lane.flow], static_cast<double>(network.gates[lane.gate].index) /
                                               flows_[lane.flow].shape.queue_pairs);
    }
  }

  void take_sample() {
    Counts now = counts();
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      if (!flows_[flow].shape.has_bulk()) continue;
      FlowOutcome& outcome = measurement_.flows[flow];
      outcome.result.series.push_back(
          gbps_in(now.bytes[flow] - last_sample_.bytes[flow], interval_));
      outcome.indices.push_back(0);
    }
    for_each_index([](FlowOutcome& outcome, double index) { outcome.indices.back() += index; });
    last_sample_ = std::move(now);
  }

  void sum_up_flows(const Counts& start, const Counts& halfway, const Counts& end) {
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      if (!flows_[flow].shape.has_bulk()) continue;
      FlowOutcome& outcome = measurement_.flows[flow];
      outcome.result.gbps = gbps_in(end.bytes[flow] - start.bytes[flow], closes_ - opens_);
      outcome.result.interval = to_seconds(interval_);
      outcome.cut_short = end.bytes[flow] == start.bytes[flow];
      outcome.marks = end.marks[flow] - start.marks[flow];
      outcome.halves = {halfway.bytes[flow] - start.bytes[flow],
                        end.bytes[flow] - halfway.bytes[flow]};
    }
    const Network& network = engine_.network();
    for (const Lane& lane : network.lanes) {
      const Gate& gate = network.gates[lane.gate];
      if (!lane.is_probe && gate.next_tick != kNever && gate.table[gate.index].multiplier > 0 &&
          end.echoes[lane.flow] == start.echoes[lane.flow]) {
        measurement_.flows[lane.flow].cut_short = true;
      }
    }
  }

  void sum_up_probes() {
    const auto microseconds = [](Time time) { return static_cast<float>(time) * 1e-6F; };
    const auto& lanes = engine_.network().lanes;
    std::map<Id, std::vector<float>> times;
    for (const auto& [lane, back, round_trip] : engine_.probes()) {
      if (back >= opens_) times[lane].push_back(microseconds(round_trip));
    }
    for (Id lane = 0; lane < lanes.size(); ++lane) {
      if (!lanes[lane].is_probe) continue;
      // One that is still out has taken at least this long, which matters if that is the longest.
      auto& own = times[lane];
      const float so_far = microseconds(closes_ - std::min(lanes[lane].probe_sent, closes_));
      if (own.empty()) measurement_.flows[lanes[lane].flow].cut_short = true;
      if (own.empty() || so_far > std::ranges::max(own)) own.push_back(so_far);
      measurement_.flows[lanes[lane].flow].result.latency = Latency::of(std::move(own));
    }
  }

  void sum_up_ports(const std::vector<Outlet>& at_start) {
    const Network& network = engine_.network();
    for (Id link = 0; link < at_start.size(); link += network.last_lane + 1) {
      const Link& before = at_start[link].link;
      const Link& now = network.outlets[link].link;
      if (network.port_of(link).port == 0) continue;
      measurement_.ports[network.port_of(link)] = {to_seconds(now.stalled - before.stalled),
                                                   to_seconds(now.sending - before.sending)};
    }
    std::set<PortRef> stuck;
    for (const Id channel : engine_.census().deadlocked) {
      stuck.insert(network.port_of(channel));
    }
    measurement_.deadlocked.assign(stuck.begin(), stuck.end());
    measurement_.hops = engine_.hops();
  }

  std::span<const RoutedFlow> flows_;
  Time opens_;
  Time closes_;
  Time interval_;
  Time next_sample_ = interval_;
  Engine engine_;
  Counts last_sample_;
  Measurement measurement_;
};

}  // namespace

Measurement measure(Network network, std::span<const RoutedFlow> flows, const Schedule& schedule,
                    const std::function<void()>& poll) {
  return Observer(std::move(network), flows, schedule).run(poll);
}

}  // namespace ibccsweep::model
