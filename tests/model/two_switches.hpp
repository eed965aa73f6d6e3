#pragma once

#include "cc/standard/simulated.hpp"
#include "model/measurement.hpp"
#include "tests/helpers.hpp"
#include "topology/dump.hpp"
#include "topology/host_index.hpp"
#include "topology/shortest_paths.hpp"

namespace ibccsweep::model {

using standard::Settings;
using standard::simulated_control;

/// Flows on two-switch.topo, where a host's link carries 16 Gb/s.
struct TwoSwitches {
  Topology topology = read_dump(load_source(project_file("configs/two-switch.topo")));
  Routes routes = minhop_routes(topology);
  Settings settings;
  Assumptions assumptions{.buffer_bytes = 65536};
  ServiceLevels levels;
  Timing timing{Seconds(0.005), Seconds(0.02)};
  std::vector<PlacedFlow> flows;

  void add(const std::string& from, const std::string& to, FlowShape shape = {}) {
    const HostIndex hosts(topology, {});
    flows.push_back({{{hosts.at(from), hosts.at(to)}}, shape, static_cast<Id>(flows.size())});
  }

  void add(Collective collective, const Strings& members, FlowShape shape) {
    const HostIndex hosts(topology, {});
    const TrafficPlan plan{{FlowGroup::of(collective, "job", members)}};
    const Strings names = plan.hosts();
    const auto rank = [&](std::size_t host) -> std::size_t {
      return std::ranges::find(members, names[host]) - members.begin();
    };
    shape.collective = collective;
    for (const auto group = static_cast<Id>(flows.size()); const Flow& flow : plan.flows(0)) {
      flows.push_back({{{hosts.at(names[flow.from]), hosts.at(names[flow.to])}},
                       shape,
                       group,
                       {rank(flow.from), rank(flow.to)}});
    }
  }

  /// h1 is the victim of the flows to h5.
  void add_hotspot(unsigned victims_level = 0) {
    add("h1", "h4", {.service_level = victims_level});
    for (const char* host : {"h2", "h3", "h6", "h7"}) add(host, "h5");
  }

  void turn_cc_on() {
    settings.switches = {.threshold = 12, .marking_rate = 1};
    settings.adapters.levels.fill({.ccti_timer = 32, .ccti_increase = 1});
    settings.table =
        CongestionTable::parse("0:0,3:4,3:8,3:12,3:16,3:20,3:24,3:28,3:32,3:40,3:48,3:64");
  }

  std::shared_ptr<const Measurement> run(UnmarkedRun& unmarked) const {
    const auto same = [&](PortRef) -> const Settings& { return settings; };
    return measure({topology, routes, assumptions, levels}, flows, simulated_control(same), timing,
                   unmarked, [] {});
  }

  [[nodiscard]] Measurement run() const {
    UnmarkedRun none;
    return *run(none);
  }

  /// The rates are shares of a host's link.
  [[nodiscard]] std::vector<double> shares() const {
    std::vector<double> rates;
    for (const FlowOutcome& flow : run().flows) {
      rates.push_back(flow.result.gbps.value_or(Gbps()).count() / 16);
    }
    return rates;
  }

  [[nodiscard]] double marks() const {
    std::uint64_t sum = 0;
    for (const FlowOutcome& flow : run().flows) sum += flow.marks;
    return static_cast<double>(sum);
  }
};

}  // namespace ibccsweep::model
