#include "model/simulation.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "model/measurement.hpp"
#include "support/hash.hpp"
#include "workload/flows/rails.hpp"

namespace ibccsweep::model {
namespace {

/// `s1/36`: one word, as a report's fields must be.
std::string port_label(const Topology& topology, PortRef port) {
  return fmt::format("{}/{}", join(words(topology.label(port.node)), "_"), port.port);
}

/// Adds a load's flows to `placed`. Rail n of a sender goes to rail n of its receiver.
void place_flows(const Load& load, std::span<const Flow> flows, std::vector<PlacedFlow>& placed) {
  std::vector<unsigned> ports(load.ports.size(), 1);
  for (std::size_t host = 0; host < load.rails.size(); ++host) {
    ports[host] = static_cast<unsigned>(load.rails[host].size());
  }
  const auto rails = rails_of_flows(load.plan, flows, ports);
  const Strings hosts = load.plan.hosts();
  std::map<std::pair<std::uint32_t, std::string>, std::size_t> ranks;  // by group and host
  for (std::uint32_t group = 0; group < load.plan.groups.size(); ++group) {
    if (!load.plan.groups[group].shape.collective) continue;
    for (std::size_t rank = 0; const std::string& host : load.plan.groups[group].members()) {
      ranks[{group, host}] = rank++;
    }
  }
  const Id first_group = placed.empty() ? 0 : placed.back().group + 1;
  for (auto count = rails.begin(); const Flow& flow : flows) {
    const FlowShape& shape = load.plan.groups[flow.group].shape;
    PlacedFlow& added = placed.emplace_back(PlacedFlow{
        {{load.ports[flow.from], load.ports[flow.to]}}, shape, first_group + flow.group});
    for (std::size_t rail = 1, end = *count++; rail < end; ++rail) {
      added.rails.push_back({load.rails[flow.from][rail], load.rails[flow.to][rail]});
    }
    if (shape.collective) {
      added.ranks = {ranks.at({flow.group, hosts[flow.from]}),
                     ranks.at({flow.group, hosts[flow.to]})};
    }
  }
}

FlowResult sped_up(FlowResult result, double factor) {
  if (result.gbps) result.gbps = Gbps(result.gbps->count() * factor);
  if (auto& latency = result.latency) {
    *latency = {latency->median_us / factor, latency->p99_us / factor};
  }
  if (auto& time = result.time) *time = {time->mean_us / factor, time->p99_us / factor};
  return result;
}

/// The report of one load, as its steps come in.
class Report {
 public:
  Report(const Load& load, double noise, std::uint64_t seed)
      : plan_(load.plan), hosts_(plan_.hosts()) {
    std::mt19937_64 random(seed);
    std::normal_distribution<double> scatter;
    while (speeds_.size() < plan_.groups.size()) {
      speeds_.push_back(std::exp(noise * scatter(random)));
    }
  }

  void add_step(std::size_t step, std::span<const Flow> flows,
                std::span<const FlowOutcome> outcomes) {
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const Flow& flow = flows[i];
      const FlowOutcome& outcome = outcomes[i];
      lines_ += flow_line(plan_.groups[flow.group], step, hosts_[flow.from], hosts_[flow.to],
                          sped_up(outcome.result, speeds_[flow.group]));
      if (outcome.result.gbps) {
        lines_ += fmt::format(" marks={}{}", outcome.marks,
                              series_field("series_ccti", outcome.throttling));
      }
      lines_ += '\n';
    }
    flows_ += flows.size();
  }

  [[nodiscard]] std::string text(std::size_t steps, Seconds warmup, std::string_view fabric,
                                 Seconds stalled, bool is_settled) const {
    return fmt::format("{}# {}\n{}{}totals wait_us={:.6g} settled={:d}\n{}{}",
                       report_heading("model", flows_, steps, warmup), kModelNotice, lines_, fabric,
                       stalled.count() * 1e6, is_settled,
                       is_settled ? "" : fmt::format("warning: {}\n", kUnsettledWarning),
                       kReportEnd);
  }

 private:
  const TrafficPlan& plan_;
  Strings hosts_;
  std::vector<double> speeds_;  ///< by group: the factor by which noise changes its figures
  std::string lines_;
  std::size_t flows_ = 0;
};

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario) : scenario_(scenario) {
    for (const Load& load : scenario.loads) {
      reports_.emplace_back(load, scenario.noise, mix(reports_.size(), scenario.noise_seed));
      steps_ = std::max(steps_, load.plan.steps());
    }
  }

  Simulated run(const std::function<void()>& poll) && {
    for (std::size_t step = 0; step < steps_; ++step) run_step(step, poll);
    if (scenario_.observe_ports) scenario_.observe_ports(ports_);
    Seconds stalled{0};
    for (const auto& [port, load] : ports_) stalled += load.stalled;
    const std::string fabric = hottest_ports() + fmt::format("work hops={}\n", hops_);
    Simulated result{.failure = deadlock_, .hops = hops_};
    for (const Report& report : reports_) {
      result.reports.push_back(report.text(steps_, warmup_, fabric, stalled, is_settled_));
    }
    return result;
  }

 private:
  void run_step(std::size_t step, const std::function<void()>& poll) {
    std::vector<std::vector<Flow>> by_load;
    std::vector<PlacedFlow> placed;
    for (const Load& load : scenario_.loads) {
      place_flows(load, by_load.emplace_back(load.plan.flows(step)), placed);
    }
    const Assumptions& assumptions = scenario_.fabric.assumptions;
    const Timing timing{assumptions.warmup / steps_,           assumptions.window / steps_,
                        series_length(placed.size() * steps_), mix(step, scenario_.seed),
                        assumptions.longest_window / steps_,   scenario_.awaits_slowest_flow};
    const auto unmarked = scenario_.unmarked_run ? scenario_.unmarked_run(step, placed.size())
                                                 : std::make_shared<UnmarkedRun>();
    const auto measured =
        measure(scenario_.fabric, placed, scenario_.make_control(), timing, *unmarked, poll);
    const Measurement& measurement = *measured;

    std::span outcomes(measurement.flows);
    for (std::size_t load = 0; load < by_load.size(); ++load) {
      reports_[load].add_step(step, by_load[load], outcomes);
      outcomes = outcomes.subspan(by_load[load].size());
    }
    for (const auto& [port, load] : measurement.ports) {
      ports_[port].stalled += load.stalled;
      ports_[port].sending += load.sending;
      ports_[port].marks += load.marks;
      ports_[port].queue_bytes += load.queue_bytes / static_cast<double>(steps_);
    }
    if (scenario_.observe_ports) add_marks_of_adapters(placed, measurement.flows);
    hops_ += measurement.hops;
    warmup_ = std::max(warmup_, measurement.warmup);
    is_settled_ = is_settled_ && measurement.is_settled;
    note_deadlock(measurement.deadlocked);
  }

  void add_marks_of_adapters(std::span<const PlacedFlow> flows,
                             std::span<const FlowOutcome> outcomes) {
    for (auto outcome = outcomes.begin(); const PlacedFlow& flow : flows) {
      const bool is_slowed = !outcome->throttling.empty() && outcome->throttling.back() > 0;
      // Settings that recover slowly may need less than one mark in a window to keep a sender slow.
      const auto marks =
          std::max<std::uint64_t>(outcome++->marks / flow.rails.size(), is_slowed ? 1 : 0);
      for (const Rail& rail : flow.rails) {
        ports_[rail.from].notices += marks;
        ports_[rail.to].marks += marks;
      }
    }
  }

  void note_deadlock(const std::vector<PortRef>& ports) {
    Strings names;
    for (const PortRef port : ports) {
      if (scenario_.fabric.topology.nodes[port.node].is_switch()) {
        names.push_back(port_label(scenario_.fabric.topology, port));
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
    const Topology& topology = scenario_.fabric.topology;
    std::string lines;
    for (const auto& [port, load] : ports) {
      lines += fmt::format("port from={} to={} wait_us={:.6g} busy={:.3f} queue_kb={:.1f}\n",
                           port_label(topology, port),
                           port_label(topology, topology.port(port).peer.value_or(port)),
                           load.stalled.count() * 1e6,
                           std::min(1.0, load.sending / scenario_.fabric.assumptions.window),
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
  bool is_settled_ = true;
  std::string deadlock_;
};

}  // namespace

Simulated simulate(const Scenario& scenario, const std::function<void()>& poll) {
  return Simulation(scenario).run(poll);
}

}  // namespace ibccsweep::model
