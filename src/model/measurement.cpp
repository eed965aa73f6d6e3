#include "model/measurement.hpp"

#include <numeric>
#include <set>

#include "model/engine.hpp"

namespace ibccsweep::model {
namespace {

/// The counters of all flows at one moment. Probes are in none of them.
struct Counts {
  std::vector<std::uint64_t> bytes;
  std::vector<std::uint64_t> marks;
  std::vector<std::uint64_t> notices;

  Counts(const Network& network, std::size_t flows) : bytes(flows), marks(flows), notices(flows) {
    for (const QueuePair& pair : network.pairs) {
      if (pair.is_probe) continue;
      bytes[pair.flow] += pair.bytes;
      marks[pair.flow] += pair.marks;
      notices[pair.flow] += network.senders[pair.sender].notices;
    }
  }
};

double gbps_in(std::uint64_t bytes, Time span) {
  return static_cast<double>(bytes) * 8e3 / static_cast<double>(span);
}

class Observer {
 public:
  Observer(const Topology& topology, std::span<const RoutedFlow> flows,
           std::unique_ptr<CongestionControl> control, const Assumptions& assumptions,
           const Timing& timing)
      : flows_(flows),
        timing_(timing),
        opens_(to_time(timing.warmup)),
        closes_(opens_ + std::max<Time>(to_time(timing.window), 2)),
        interval_(std::max<Time>(closes_ / static_cast<Time>(timing.samples), 1)),
        engine_(Network(topology, flows, std::move(control), assumptions,
                        (closes_ - opens_) / probes_each(flows), timing.seed),
                timing.seed),
        last_sample_(counts()) {
    measurement_.flows.resize(flows.size());
  }

  Measurement run(const std::function<void()>& poll) && {
    advance_to(opens_, poll);
    std::vector<OutputPort> outputs_at_start = engine_.network().outputs;
    for (run_window(poll); may_grow() && !timing_.is_steady(measurement_.flows); run_window(poll)) {
      const Time length = closes_ - opens_;
      opens_ = std::exchange(closes_, closes_ + (2 * length));
      growth_ *= 2;
      outputs_at_start = engine_.network().outputs;
    }
    sum_up_ports(outputs_at_start);
    shorten_series();
    measurement_.warmup = timing_.warmup + (timing_.window * (growth_ - 1));
    measurement_.window = timing_.window * growth_;
    return std::move(measurement_);
  }

 private:
  [[nodiscard]] bool may_grow() const {
    return 2 * (closes_ - opens_) <= to_time(timing_.longest_window * 1.001);
  }

  void run_window(const std::function<void()>& poll) {
    backlogs_.clear();
    for (FlowOutcome& outcome : measurement_.flows) {
      outcome.index_in_halves = {};
      outcome.cut_short = false;
    }
    const Counts at_start = counts();
    run_half(0, poll);
    const Counts halfway = counts();
    run_half(1, poll);
    sum_up_flows(at_start, halfway, counts());
    sum_up_times();
  }

  /// Brings the series of a run that has grown back to the wanted number of samples.
  void shorten_series() {
    const auto factor =
        std::max<std::size_t>(closes_ / interval_ / static_cast<Time>(timing_.samples), 1);
    for (FlowOutcome& outcome : growth_ > 1 ? measurement_.flows : std::span<FlowOutcome>()) {
      outcome.result.interval *= static_cast<double>(factor);
      for (std::vector<double>* series : {&outcome.result.series, &outcome.indices}) {
        std::vector<double> means(series->size() / factor);
        for (std::size_t i = 0; i < means.size() * factor; ++i) {
          means[i / factor] += (*series)[i] / static_cast<double>(factor);
        }
        *series = std::move(means);
      }
    }
  }

  /// Returns a number of probes that is enough for a 99th percentile, but adds hardly any load.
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
      const Network& network = engine_.network();
      backlogs_.resize(network.ports.size());
      for (Id channel = 0; channel < network.outputs.size(); ++channel) {
        backlogs_[network.link_number(channel)] +=
            network.outputs[channel].channel.backlog / (2.0 * kLooks);
      }
    }
  }

  /// Calls `visit` for each bulk queue pair, with its share of its flow's mean table index.
  template <typename Visit>
  void for_each_index(const Visit& visit) {
    const Network& network = engine_.network();
    for (const QueuePair& pair : network.pairs) {
      if (pair.is_probe) continue;
      visit(measurement_.flows[pair.flow],
            network.control->throttling(pair.sender) / flows_[pair.flow].bulk_pairs());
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
      outcome.result.gbps = Gbps(gbps_in(end.bytes[flow] - start.bytes[flow], closes_ - opens_));
      outcome.result.interval = to_seconds(interval_);
      outcome.cut_short = end.bytes[flow] == start.bytes[flow];
      outcome.marks = (end.marks[flow] - start.marks[flow]) / growth_;
      outcome.halves = {halfway.bytes[flow] - start.bytes[flow],
                        end.bytes[flow] - halfway.bytes[flow]};
      if (flows_[flow].shape.pause) outcome.burst_bytes = flows_[flow].shape.message_bytes;
    }
    const Network& network = engine_.network();
    for (const QueuePair& pair : network.pairs) {
      if (!pair.is_probe && network.control->is_recovering(pair.sender) &&
          end.notices[pair.flow] == start.notices[pair.flow]) {
        measurement_.flows[pair.flow].cut_short = true;
      }
    }
  }

  /// Returns completion times in microseconds. Unfinished work counts if it is already the slowest.
  [[nodiscard]] std::vector<float> times_of(const TrafficSource& source,
                                            FlowOutcome& outcome) const {
    const auto microseconds = [](Time time) { return static_cast<float>(time) * 1e-6F; };
    std::vector<float> times;
    for (const auto& [end, length] : source.completions()) {
      if (end >= opens_) times.push_back(microseconds(length));
    }
    const float so_far = microseconds(closes_ - std::min(source.busy_since(), closes_));
    if (times.empty()) outcome.cut_short = true;
    if (times.empty() || so_far > std::ranges::max(times)) times.push_back(so_far);
    return times;
  }

  void sum_up_times() {
    std::map<const TrafficSource*, RoundTime> times;  // a collective's pairs share theirs
    for (const QueuePair& pair : engine_.network().pairs) {
      FlowOutcome& outcome = measurement_.flows[pair.flow];
      if (pair.is_probe) {
        outcome.result.latency = Latency::of(times_of(*pair.source, outcome));
      } else if (flows_[pair.flow].shape.is_timed()) {
        const auto [time, is_new] = times.try_emplace(pair.source);
        if (is_new) time->second = RoundTime::of(times_of(*pair.source, outcome));
        outcome.result.time = time->second;
      }
    }
  }

  void sum_up_ports(const std::vector<OutputPort>& at_start) {
    const Network& network = engine_.network();
    for (Id link = 0; link < at_start.size(); link += network.last_lane + 1) {
      const Link& before = at_start[link].link;
      const Link& now = network.outputs[link].link;
      if (network.port_of(link).port == 0) continue;
      measurement_.ports[network.port_of(link)] = {
          to_seconds(now.stalled - before.stalled) / growth_,
          to_seconds(now.sending - before.sending) / growth_,
          backlogs_[network.link_number(link)] * Assumptions::kCreditBytes};
    }
    std::set<PortRef> stuck;
    for (const Id channel : engine_.audit().deadlocked) {
      stuck.insert(network.port_of(channel));
    }
    measurement_.deadlocked.assign(stuck.begin(), stuck.end());
    measurement_.hops = engine_.hops();
  }

  std::span<const RoutedFlow> flows_;
  const Timing& timing_;
  Time opens_;
  Time closes_;
  std::uint64_t growth_ = 1;  ///< the window, as a multiple of the first

  Time interval_;
  Time next_sample_ = interval_;
  Engine engine_;
  Counts last_sample_;
  std::vector<double> backlogs_;  ///< by link: the mean, in credits
  Measurement measurement_;
};

}  // namespace

Measurement measure(const Topology& topology, std::span<const RoutedFlow> flows,
                    std::unique_ptr<CongestionControl> control, const Assumptions& assumptions,
                    const Timing& timing, const std::function<void()>& poll) {
  return Observer(topology, flows, std::move(control), assumptions, timing).run(poll);
}

}  // namespace ibccsweep::model
