#include "model/simulation.hpp"

#include <numeric>

#include "model/measurement.hpp"
#include "support/hash.hpp"

namespace ibccsweep::model {
namespace {

/// `s1/36`: one word, as a report's fields must be.
std::string port_label(const Topology& topology, PortRef port) {
  return fmt::format("{}/{}", join(words(topology.label(port.node)), "_"), port.port);
}

/// A group's totals in each half of the window.
class Halves {
 public:
  void add(const FlowOutcome& outcome) {
    ++flows_;
    for (std::size_t half = 0; half < 2; ++half) {
      bytes_.at(half) += static_cast<double>(outcome.halves.at(half));
      indices_.at(half) += outcome.index_in_halves.at(half);
    }
  }

  /// The rate can be flat for as long as a rising index has not yet begun to bite. Two packets, or
  /// one step of the index, are no more than where the halves happen to be cut.
  [[nodiscard]] bool agree(unsigned mtu) const {
    const auto close = [](const std::array<double, 2>& pair, double share, double slack) {
      return std::abs(pair[0] - pair[1]) <= (share * std::max(pair[0], pair[1])) + slack;
    };
    return close(bytes_, 0.05, 2.0 * mtu) && close(indices_, 0.05, flows_);
  }

 private:
  double flows_ = 0;
  std::array<double, 2> bytes_{};
  std::array<double, 2> indices_{};
};

/// The report of one load, as its steps come in.
class Report {
 public:
  Report(const Load& load, const Assumptions& assumptions)
      : plan_(load.plan), hosts_(plan_.hosts()), mtu_(assumptions.mtu) {}

  void add_step(std::size_t step, std::span<const Flow> flows,
                std::span<const FlowOutcome> outcomes) {
    std::vector<Halves> halves(plan_.groups.size());
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const Flow& flow = flows[i];
      const FlowOutcome& outcome = outcomes[i];
      lines_ += flow_line(plan_.groups[flow.group], step, hosts_[flow.from], hosts_[flow.to],
                          outcome.result);
      if (outcome.result.gbps) {
        lines_ +=
            fmt::format(" marks={}{}", outcome.marks, series_field("series_ccti", outcome.indices));
      }
      lines_ += '\n';
      settled_ = settled_ && !outcome.cut_short;
      halves[flow.group].add(outcome);
    }
    flows_ += flows.size();
    for (const Halves& group : halves) settled_ = settled_ && group.agree(mtu_);
  }

  [[nodiscard]] std::string text(std::size_t steps, Seconds warmup, std::string_view fabric,
                                 Seconds stalled) const {
    return fmt::format("{}# {}\n{}{}totals wait_us={:.6g} settled={:d}\n{}{}",
                       report_heading("model", flows_, steps, warmup), kModelNotice, lines_, fabric,
                       stalled.count() * 1e6, settled_,
                       settled_ ? "" : fmt::format("warning: {}\n", kUnsettledWarning), kReportEnd);
  }

 private:
  const TrafficPlan& plan_;
  Strings hosts_;
  unsigned mtu_;
  std::string lines_;
  std::size_t flows_ = 0;
  bool settled_ = true;
};

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario) : scenario_(scenario) {
    for (const Load& load : scenario.loads) {
      reports_.emplace_back(load, scenario.assumptions);
      steps_ = std::max(steps_, load.plan.steps());
    }
  }

  Simulated run(const std::function<void()>& poll) && {
    for (std::size_t step = 0; step < steps_; ++step) run_step(step, poll);
    Seconds stalled{0};
    for (const auto& [port, load] : ports_) stalled += load.stalled;
    const std::string fabric = hottest_ports() + fmt::format("work hops={}\n", hops_);
    Simulated result{.failure = deadlock_};
    for (const Report& report : reports_) {
      result.reports.push_back(
          report.text(steps_, scenario_.assumptions.warmup / steps_, fabric, stalled));
    }
    return result;
  }

 private:
  void run_step(std::size_t step, const std::function<void()>& poll) {
    std::vector<std::vector<Flow>> by_load;
    std::vector<RoutedFlow> routed;
    for (const Load& load : scenario_.loads) {
      for (const Flow& flow : by_load.emplace_back(load.plan.flows(step))) {
        routed.push_back(
            {scenario_.routes.path(scenario_.topology, load.ports[flow.from], load.ports[flow.to]),
             load.plan.groups[flow.group].shape});
      }
    }

    const Assumptions& assumptions = scenario_.assumptions;
    const Measurement measurement =
        measure(scenario_.topology, routed, scenario_.make_control(), assumptions,
                {assumptions.warmup / steps_, assumptions.window / steps_,
                 series_length(routed.size() * steps_), mix(step, scenario_.seed)},
                poll);

    std::span outcomes(measurement.flows);
    for (std::size_t load = 0; load < by_load.size(); ++load) {
      reports_[load].add_step(step, by_load[load], outcomes);
      outcomes = outcomes.subspan(by_load[load].size());
    }
    for (const auto& [port, load] : measurement.ports) {
      ports_[port].stalled += load.stalled;
      ports_[port].sending += load.sending;
      ports_[port].queue_bytes += load.queue_bytes / static_cast<double>(steps_);
    }
    hops_ += measurement.hops;
    note_deadlock(measurement.deadlocked);
  }

  void note_deadlock(const std::vector<PortRef>& ports) {
    Strings names;
    for (const PortRef port : ports) {
      if (scenario_.topology.nodes[port.node].is_switch()) {
        names.push_back(port_label(scenario_.topology, port));
      }
    }
    if (names.empty() || !deadlock_.empty()) return;
    deadlock_ = fmt::format(
        "the simulated fabric deadlocked: its routes have a credit loop, and {} wait for good",
        join_some(names, 6));
  }

  /// Those that waited longest for credits, and then the busiest.
  [[nodiscard]] std::string hottest_ports() const {
    constexpr std::size_t kMostPorts = 10;
    std::vector<std::pair<PortRef, PortLoad>> ports(ports_.begin(), ports_.end());
    std::ranges::stable_sort(ports, std::greater(), [](const auto& port) {
      return std::pair(port.second.stalled, port.second.sending);
    });
    ports.resize(std::min(ports.size(), kMostPorts));
    const Topology& topology = scenario_.topology;
    std::string lines;
    for (const auto& [port, load] : ports) {
      lines += fmt::format(
          "port from={} to={} wait_us={:.6g} busy={:.3f} queue_kb={:.1f}\n",
          port_label(topology, port), port_label(topology, topology.port(port).peer.value_or(port)),
          load.stalled.count() * 1e6, std::min(1.0, load.sending / scenario_.assumptions.window),
          load.queue_bytes / 1000);
    }
    return lines;
  }

  const Scenario& scenario_;
  std::size_t steps_ = 1;
  std::vector<Report> reports_;
  std::map<PortRef, PortLoad> ports_;
  std::uint64_t hops_ = 0;
  std::string deadlock_;
};

}  // namespace

Simulated simulate(const Scenario& scenario, const std::function<void()>& poll) {
  return Simulation(scenario).run(poll);
}

}  // namespace ibccsweep::model
