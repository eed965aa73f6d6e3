#include "model/measurement.hpp"

#include <set>

#include "model/engine.hpp"
#include "model/settling.hpp"

namespace ibccsweep::model {
namespace {

using Throttling = CongestionControl::Throttling;

/// The counters of all flows at one moment. Probes are in none of them.
struct Counts {
  std::vector<std::uint64_t> bytes;
  std::vector<std::uint64_t> marks;

  Counts(const Network& network, std::size_t flows) : bytes(flows), marks(flows) {
    for (const QueuePair& pair : network.pairs) {
      if (pair.is_probe) continue;
      bytes[pair.flow] += pair.bytes;
      marks[pair.flow] += pair.marks;
    }
  }
};

/// What CC has done to one sender so far.
struct SenderState {
  Throttling throttling;
  std::uint32_t notices = 0;
};

double gbps_in(std::uint64_t bytes, Time span) {
  return static_cast<double>(bytes) * 8e3 / static_cast<double>(span);
}

float microseconds(Time time) { return static_cast<float>(time) * 1e-6F; }

/// The times of the work that `source` completed from `from` on and before `to`, in microseconds.
std::vector<float> times_between(const TrafficSource& source, Time from, Time to) {
  std::vector<float> times;
  for (const auto& [end, length] : source.completions()) {
    if (end >= from && end < to) times.push_back(microseconds(length));
  }
  return times;
}

class Observer {
 public:
  Observer(Network network, std::span<const PlacedFlow> flows, const Timing& timing, unsigned mtu)
      : flows_(flows),
        timing_(timing),
        mtu_(mtu),
        opens_(to_time(timing.warmup)),
        closes_(opens_ + std::max<Time>(to_time(timing.window), 2)),
        interval_(std::max<Time>(closes_ / static_cast<Time>(timing.samples), 1)),
        engine_(std::move(network), timing.seed),
        last_sample_(counts()) {
    measurement_.flows.resize(flows.size());
  }

  Measurement run(const std::function<void()>& poll) {
    advance_to(opens_, poll);
    for (run_window(poll); !measurement_.is_settled && may_grow(); run_window(poll)) {
      const Time length = closes_ - opens_;
      opens_ = std::exchange(closes_, closes_ + (2 * length));
      growth_ *= 2;
    }
    sum_up_ports();
    shorten_series();
    measurement_.warmup = timing_.warmup + (timing_.window * (growth_ - 1));
    return std::move(measurement_);
  }

  [[nodiscard]] const Engine& engine() const { return engine_; }

 private:
  [[nodiscard]] const Network& network() const { return engine_.network(); }
  [[nodiscard]] Counts counts() const { return {network(), flows_.size()}; }
  [[nodiscard]] Time middle() const { return opens_ + ((closes_ - opens_) / 2); }
  [[nodiscard]] bool may_grow() const {
    return 2 * (closes_ - opens_) <= to_time(timing_.longest_window * 1.001);
  }

  [[nodiscard]] std::vector<SenderState> sender_states(Time now) const {
    std::vector<SenderState> states;
    for (Id sender = 0; sender < network().senders.size(); ++sender) {
      states.push_back(
          {network().control->throttling(sender, now), network().senders[sender].notices});
    }
    return states;
  }

  void run_window(const std::function<void()>& poll) {
    outputs_at_start_ = network().outputs;
    marks_at_start_ = network().marks;
    backlogs_.assign(network().ports.size(), 0);
    const auto senders_at_start = sender_states(opens_);
    const Counts at_start = counts();
    std::vector<FlowCourse> courses(flows_.size());
    for (std::size_t part = 0; part < kWindowParts; ++part) run_part(part, courses, poll);
    sum_up_rates(at_start, courses);
    sum_up_times(courses);
    note_throttling(senders_at_start, sender_states(closes_), courses);
    measurement_.is_settled = true;
    for (std::size_t first = 0, end = 0; first < flows_.size(); first = end) {
      while (end < flows_.size() && flows_[end].group == flows_[first].group) ++end;
      if (!has_settled(std::span(courses).subspan(first, end - first),
                       {closes_ - opens_, mtu_, timing_.awaits_slowest_flow})) {
        measurement_.is_settled = false;
      }
    }
  }

  void run_part(std::size_t part, std::vector<FlowCourse>& courses,
                const std::function<void()>& poll) {
    constexpr Time kLooks = 4;
    constexpr Time kAllLooks = kLooks * kWindowParts;
    const Counts before = counts();
    for (Time look = 1; look <= kLooks; ++look) {
      const Time now =
          opens_ + ((closes_ - opens_) * ((static_cast<Time>(part) * kLooks) + look) / kAllLooks);
      advance_to(now, poll);
      for (auto course = courses.begin(); const double share : mean_of(&Throttling::share, now)) {
        course++->allowed.at(part) += share;
      }
      for (Id channel = 0; channel < network().outputs.size(); ++channel) {
        backlogs_[network().link_number(channel)] +=
            network().outputs[channel].channel.backlog / double{kAllLooks};
      }
    }
    const Counts after = counts();
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      if (!flows_[flow].shape.has_bulk()) continue;
      ByPart& bytes = part == 0 ? courses[flow].bytes.emplace() : *courses[flow].bytes;
      bytes.at(part) = static_cast<double>(after.bytes[flow] - before.bytes[flow]);
    }
  }

  /// Returns for each flow the mean of one figure over its senders.
  [[nodiscard]] std::vector<double> mean_of(double Throttling::* figure, Time now) const {
    std::vector<double> means(flows_.size());
    for (const QueuePair& pair : network().pairs) {
      if (pair.is_probe) continue;
      means[pair.flow] +=
          network().control->throttling(pair.sender, now).*figure / flows_[pair.flow].bulk_pairs();
    }
    return means;
  }

  void advance_to(Time end, const std::function<void()>& poll) {
    for (; next_sample_ <= end; next_sample_ += interval_) {
      engine_.run_until(next_sample_, poll);
      take_sample();
    }
    engine_.run_until(end, poll);
  }

  void take_sample() {
    Counts now = counts();
    const auto levels = mean_of(&Throttling::level, next_sample_);
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      if (!flows_[flow].shape.has_bulk()) continue;
      FlowOutcome& outcome = measurement_.flows[flow];
      outcome.result.series.push_back(
          gbps_in(now.bytes[flow] - last_sample_.bytes[flow], interval_));
      outcome.throttling.push_back(levels[flow]);
    }
    last_sample_ = std::move(now);
  }

  /// Brings the series of a run that has grown back to the wanted number of samples.
  void shorten_series() {
    const auto factor =
        std::max<std::size_t>(closes_ / interval_ / static_cast<Time>(timing_.samples), 1);
    for (FlowOutcome& outcome : growth_ > 1 ? measurement_.flows : std::span<FlowOutcome>()) {
      outcome.result.interval *= static_cast<double>(factor);
      for (std::vector<double>* series : {&outcome.result.series, &outcome.throttling}) {
        std::vector<double> means(series->size() / factor);
        for (std::size_t i = 0; i < means.size() * factor; ++i) {
          means[i / factor] += (*series)[i] / static_cast<double>(factor);
        }
        *series = std::move(means);
      }
    }
  }

  void sum_up_rates(const Counts& start, std::vector<FlowCourse>& courses) {
    const Counts end = counts();
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      if (!flows_[flow].shape.has_bulk()) continue;
      FlowOutcome& outcome = measurement_.flows[flow];
      outcome.result.gbps = Gbps(gbps_in(end.bytes[flow] - start.bytes[flow], closes_ - opens_));
      outcome.result.interval = to_seconds(interval_);
      outcome.marks = (end.marks[flow] - start.marks[flow]) / growth_;
      courses[flow].lacks_result = end.bytes[flow] == start.bytes[flow];
    }
  }

  /// Adds the work of `source` that is still unfinished, if it is already the slowest. If none has
  /// ended within the window, the longer of that and the last work before the window stands alone.
  [[nodiscard]] std::vector<float> with_unfinished(std::vector<float> times,
                                                   const TrafficSource& source) const {
    const float so_far = microseconds(closes_ - std::min(source.busy_since(), closes_));
    if (times.empty()) {
      const auto& earlier = source.completions();
      return {std::max(so_far, earlier.empty() ? 0 : microseconds(earlier.back().length))};
    }
    if (so_far > std::ranges::max(times)) times.push_back(so_far);
    return times;
  }

  void sum_up_probe(const TrafficSource& source, FlowResult& result, FlowCourse& course) const {
    const auto median = [&](Time from, Time to) {
      return Latency::of(with_unfinished(times_between(source, from, to), source)).median_us;
    };
    const auto times = times_between(source, opens_, closes_);
    result.latency = Latency::of(with_unfinished(times, source));
    course.latency_us = {median(opens_, middle()), median(middle(), closes_)};
    course.lacks_result = course.lacks_result || times.empty();
  }

  void sum_up_times(std::vector<FlowCourse>& courses) {
    std::vector<std::vector<float>> times(flows_.size());
    std::map<const TrafficSource*, Id> first_flows;  // A collective's flows share their source.
    for (const QueuePair& pair : network().pairs) {
      const FlowShape& shape = flows_[pair.flow].shape;
      FlowCourse& course = courses[pair.flow];
      if (pair.is_probe) {
        sum_up_probe(*pair.source, measurement_.flows[pair.flow].result, course);
      } else if (shape.is_timed() && first_flows.emplace(pair.source, pair.flow).second) {
        const auto whole = times_between(*pair.source, opens_, closes_);
        course.lacks_result = course.lacks_result || whole.empty();
        if (shape.pause > Seconds(0)) {
          course.rests +=
              static_cast<double>(whole.size()) / static_cast<double>(pair.source->ranks());
        }
        std::ranges::copy(with_unfinished(whole, *pair.source),
                          std::back_inserter(times[pair.flow]));
      }
    }
    for (std::size_t flow = 0; flow < flows_.size(); ++flow) {
      if (!flows_[flow].shape.has_bulk() || !flows_[flow].shape.is_timed()) continue;
      measurement_.flows[flow].result.time = times[flow].empty()
                                                 ? measurement_.flows[flow - 1].result.time
                                                 : RoundTime::of(std::move(times[flow]));
    }
  }

  void note_throttling(const std::vector<SenderState>& before,
                       const std::vector<SenderState>& after,
                       std::vector<FlowCourse>& courses) const {
    for (const QueuePair& pair : network().pairs) {
      const auto& [start, notices_at_start] = before[pair.sender];
      const auto& [end, notices] = after[pair.sender];
      if (pair.is_probe || (!start.is_recovering && !end.is_recovering)) continue;
      FlowCourse& course = courses[pair.flow];
      // A sender that only recovers is on its way to another rate, however much it has regained.
      const double regained = notices > notices_at_start
                                  ? regained_for_its_loss(end.regained - start.regained,
                                                          std::min(start.share, end.share))
                                  : 0;
      course.regained = std::min(course.regained.value_or(regained), regained);
      course.longest_memory = std::max(course.longest_memory, end.longest_memory);
    }
  }

  void sum_up_ports() {
    for (Id link = 0; link < outputs_at_start_.size(); link += network().last_lane + 1) {
      const Link& before = outputs_at_start_[link].link;
      const Link& now = network().outputs[link].link;
      if (network().port_of(link).port == 0 || now.sending + now.stalled == 0) continue;
      const Id number = network().link_number(link);
      measurement_.ports[network().port_of(link)] = {
          to_seconds(now.stalled - before.stalled) / growth_,
          to_seconds(now.sending - before.sending) / growth_,
          backlogs_[number] * Assumptions::kCreditBytes,
          (network().marks[number] - marks_at_start_[number] + growth_ - 1) / growth_};
    }
    std::set<PortRef> stuck;
    for (const Id channel : engine_.audit().deadlocked) stuck.insert(network().port_of(channel));
    measurement_.deadlocked.assign(stuck.begin(), stuck.end());
    measurement_.hops = engine_.hops();
  }

  std::span<const PlacedFlow> flows_;
  const Timing& timing_;
  unsigned mtu_;
  Time opens_;
  Time closes_;
  std::uint64_t growth_ = 1;  ///< the window, as a multiple of the first

  Time interval_;
  Time next_sample_ = interval_;
  Engine engine_;
  Counts last_sample_;
  std::vector<OutputPort> outputs_at_start_;
  std::vector<std::uint32_t> marks_at_start_;
  std::vector<double> backlogs_;  ///< by link: the mean, in credits
  Measurement measurement_;
};

}  // namespace

std::shared_ptr<const Measurement> measure(const Fabric& fabric, std::span<const PlacedFlow> flows,
                                           std::unique_ptr<CongestionControl> control,
                                           const Timing& timing, UnmarkedRun& unmarked,
                                           const std::function<void()>& poll) {
  // So many probes are enough for a 99th percentile, and add hardly any load.
  const double probes_each = flows.size() > 10'000 ? 100 : 1000;
  Network network(fabric, flows, std::move(control), timing.window / probes_each, timing.seed);
  if (auto known = unmarked.find(network)) return known;
  const bool starts_slowed = std::ranges::any_of(network.senders, &Sender::limited);

  Observer observer(std::move(network), flows, timing, fabric.assumptions.mtu);
  auto measurement = std::make_shared<const Measurement>(observer.run(poll));
  if (!starts_slowed && !observer.engine().has_marked()) {
    unmarked.remember(observer.engine().network(), measurement);
  }
  return measurement;
}

}  // namespace ibccsweep::model
