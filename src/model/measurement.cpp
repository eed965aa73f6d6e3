#include "model/measurement.hpp"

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
        opens_(to_time(timing.warmup)),
        closes_(opens_ + std::max<Time>(to_time(timing.window), 2)),
        interval_(std::max<Time>(closes_ / static_cast<Time>(timing.samples), 1)),
        engine_(Network(topology, flows, std::move(control), assumptions,
                        (closes_ - opens_) / probes_each(flows)),
                timing.seed),
        last_sample_(counts()) {
    measurement_.flows.resize(flows.size());
  }

  Measurement run(const std::function<void()>& poll) && {
    advance_to(opens_, poll);
    const Counts at_start = counts();
    const std::vector<OutputPort> outputs_at_start = engine_.network().outputs;
    run_half(0, poll);
    const Counts halfway = counts();
    run_half(1, poll);

    sum_up_flows(at_start, halfway, counts());
    sum_up_probes();
    sum_up_ports(outputs_at_start);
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
      const Network& network = engine_.network();
      backlogs_.resize(network.ports.size());
      for (Id channel = 0; channel < network.outputs.size(); ++channel) {
        backlogs_[network.link_number(channel)] +=
            network.outputs[channel].channel.backlog / (2.0 * kLooks);
      }
    }
  }

  /// With each queue pair's share of its flow's mean index.
  template <typename Visit>
  void for_each_index(const Visit& visit) {
    const Network& network = engine_.network();
    for (const QueuePair& pair : network.pairs) {
      if (pair.is_probe) continue;
      visit(measurement_.flows[pair.flow],
            network.control->throttling(pair.sender) / flows_[pair.flow].shape.queue_pairs);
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
      outcome.marks = end.marks[flow] - start.marks[flow];
      outcome.halves = {halfway.bytes[flow] - start.bytes[flow],
                        end.bytes[flow] - halfway.bytes[flow]};
    }
    const Network& network = engine_.network();
    for (const QueuePair& pair : network.pairs) {
      if (!pair.is_probe && network.control->is_recovering(pair.sender) &&
          end.notices[pair.flow] == start.notices[pair.flow]) {
        measurement_.flows[pair.flow].cut_short = true;
      }
    }
  }

  void sum_up_probes() {
    const auto microseconds = [](Time time) { return static_cast<float>(time) * 1e-6F; };
    for (const auto& [pair, source] : engine_.network().probe_sources) {
      FlowOutcome& outcome = measurement_.flows[engine_.network().pairs[pair].flow];
      std::vector<float> times;
      for (const auto& [back, round_trip] : source.samples()) {
        if (back >= opens_) times.push_back(microseconds(round_trip));
      }
      // One that is still out has taken at least this long, which matters if that is the longest.
      const float so_far = microseconds(closes_ - std::min(source.posted(), closes_));
      if (times.empty()) outcome.cut_short = true;
      if (times.empty() || so_far > std::ranges::max(times)) times.push_back(so_far);
      outcome.result.latency = Latency::of(std::move(times));
    }
  }

  void sum_up_ports(const std::vector<OutputPort>& at_start) {
    const Network& network = engine_.network();
    for (Id link = 0; link < at_start.size(); link += network.last_lane + 1) {
      const Link& before = at_start[link].link;
      const Link& now = network.outputs[link].link;
      if (network.port_of(link).port == 0) continue;
      measurement_.ports[network.port_of(link)] = {
          to_seconds(now.stalled - before.stalled), to_seconds(now.sending - before.sending),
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
  Time opens_;
  Time closes_;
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
