#include "model/simulation.hpp"

#include <cmath>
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
    burst_bytes_ = static_cast<double>(outcome.burst_bytes);
    for (std::size_t half = 0; half < 2; ++half) {
      bytes_.at(half) += static_cast<double>(outcome.halves.at(half));
      indices_.at(half) += outcome.index_in_halves.at(half);
    }
  }

  /// Returns whether both halves have the same rate and table index. The index is compared because
  /// the rate can stay flat while it rises. A difference of two packets, or of one step of the
  /// index, comes only from where the halves are cut. With random pauses, counts of n bursts differ
  /// by a standard deviation of up to 0.8 sqrt(n), and three times that is allowed.
  [[nodiscard]] bool agree(unsigned mtu) const {
    const auto close = [](const std::array<double, 2>& pair, double share, double slack) {
      return std::abs(pair[0] - pair[1]) <= (share * std::max(pair[0], pair[1])) + slack;
    };
    const double by_chance = 2.4 * std::sqrt(std::ranges::max(bytes_) * burst_bytes_);
    return close(bytes_, 0.05, std::max(2.0 * mtu, by_chance)) && close(indices_, 0.05, flows_);
  }

 private:
  double flows_ = 0;
  double burst_bytes_ = 0;
  std::array<double, 2> bytes_{};
  std::array<double, 2> indices_{};
};

bool have_settled(std::span<const Flow> flows, std::span<const FlowOutcome> outcomes,
                  unsigned mtu) {
  std::map<std::uint32_t, Halves> groups;
  for (std::size_t i = 0; i < flows.size(); ++i) {
    if (outcomes[i].cut_short) return false;
    groups[flows[i].group].add(outcomes[i]);
  }
  return std::ranges::all_of(groups, [&](const auto& group) { return group.second.agree(mtu); });
}

/// Adds a load's flows to `routed`. Rail n of a sender goes to rail n of its receiver.
void route_flows(const Scenario& scenario, const Load& load, std::span<const Flow> flows,
                 std::vector<RoutedFlow>& routed) {
  const auto rails_of = [&](const Flow& flow) {
    const std::size_t wanted = load.plan.groups[flow.group].shape.rails;
    return load.rails.empty()
               ? 1
               : std::min({wanted, load.rails[flow.from].size(), load.rails[flow.to].size()});
  };
  std::map<std::uint32_t, std::size_t> common_rails;
  for (const Flow& flow : flows) {
    std::size_t& common = common_rails.try_emplace(flow.group, FlowShape::kAllRails).first->second;
    common = std::min(common, rails_of(flow));
  }
  const Id first_group = routed.empty() ? 0 : routed.back().group + 1;
  for (const Flow& flow : flows) {
    const FlowGroup& group = load.plan.groups[flow.group];
    RoutedFlow& added = routed.emplace_back(RoutedFlow{
        scenario.routes.path(scenario.topology, load.ports[flow.from], load.ports[flow.to]),
        group.shape,
        {},
        first_group + flow.group});
    const std::size_t rails = group.shape.collective ? common_rails.at(flow.group) : rails_of(flow);
    for (std::size_t rail = 1; rail < rails; ++rail) {
      added.other_rails.push_back(scenario.routes.path(
          scenario.topology, load.rails[flow.from][rail], load.rails[flow.to][rail]));
    }
    // A collective's size is its whole buffer, of which each step moves one part.
    if (group.shape.collective) {
      added.shape.message_bytes = std::max<std::uint64_t>(
          group.shape.message_bytes / (group.from.size() * added.bulk_pairs()), 1);
    }
  }
}

/// The report of one load, as its steps come in.
class Report {
 public:
  Report(const Load& load, const Assumptions& assumptions)
      : plan_(load.plan), hosts_(plan_.hosts()), mtu_(assumptions.mtu) {}

  void add_step(std::size_t step, std::span<const Flow> flows,
                std::span<const FlowOutcome> outcomes) {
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
    }
    flows_ += flows.size();
    settled_ = settled_ && have_settled(flows, outcomes, mtu_);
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
    if (scenario_.observe_ports) scenario_.observe_ports(ports_);
    Seconds stalled{0};
    for (const auto& [port, load] : ports_) stalled += load.stalled;
    const std::string fabric = hottest_ports() + fmt::format("work hops={}\n", hops_);
    Simulated result{.failure = deadlock_};
    for (const Report& report : reports_) {
      result.reports.push_back(report.text(steps_, warmup_, fabric, stalled));
    }
    return result;
  }

 private:
  void run_step(std::size_t step, const std::function<void()>& poll) {
    std::vector<std::vector<Flow>> by_load;
    std::vector<RoutedFlow> routed;
    for (const Load& load : scenario_.loads) {
      route_flows(scenario_, load, by_load.emplace_back(load.plan.flows(step)), routed);
    }
    const Assumptions& assumptions = scenario_.assumptions;
    const auto is_steady = [&](std::span<const FlowOutcome> outcomes) {
      return std::ranges::all_of(by_load, [&](const std::vector<Flow>& flows) {
        return have_settled(flows, std::exchange(outcomes, outcomes.subspan(flows.size())),
                            assumptions.mtu);
      });
    };
    const Measurement measurement =
        measure(scenario_.topology, routed, scenario_.make_control(), assumptions,
                {assumptions.warmup / steps_, assumptions.window / steps_,
                 series_length(routed.size() * steps_), mix(step, scenario_.seed),
                 assumptions.longest_window / steps_, is_steady},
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
    warmup_ = std::max(warmup_, measurement.warmup);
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
        "the simulated fabric deadlocked: its routes have a credit loop, and {} wait for credits "
        "that can never come",
        join_some(names, 6));
  }

  /// Lists the ports that waited longest for credits, and then the busiest.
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
  Seconds warmup_{0};  ///< the longest of any step

  std::string deadlock_;
};

}  // namespace

Simulated simulate(const Scenario& scenario, const std::function<void()>& poll) {
  return Simulation(scenario).run(poll);
}

}  // namespace ibccsweep::model
