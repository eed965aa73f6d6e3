#pragma once

#include <deque>

#include "cc/standard/simulated.hpp"
#include "model/measurement.hpp"
#include "tests/helpers.hpp"
#include "topology/dump.hpp"
#include "topology/host_index.hpp"

namespace ibccsweep::model {

using standard::Settings;
using standard::simulated_control;

/// The ports to leave by on a shortest way between two adapters.
inline std::vector<PortRef> shortest_path(const Topology& topology, PortRef from, PortRef to) {
  for (std::deque<std::vector<PortRef>> ways{{from}};; ways.pop_front()) {
    const PortRef entry = topology.port(ways.at(0).back()).peer.value();
    if (entry == to) return ways.front();
    const Node& node = topology.nodes[entry.node];
    for (unsigned port = 1; node.is_switch() && port < node.ports.size(); ++port) {
      if (!node.ports[port].peer || port == entry.port) continue;
      ways.push_back(ways.front());
      ways.back().push_back({entry.node, port});
    }
  }
}

/// Flows on two-switch.topo, where a host's link carries 16 Gb/s.
struct TwoSwitches {
  Topology topology = read_dump(load_source(project_file("configs/two-switch.topo")));
  Settings settings;
  Assumptions assumptions;
  Timing timing{Seconds(0.005), Seconds(0.02)};
  std::vector<RoutedFlow> flows;

  void add(const std::string& from, const std::string& to, FlowShape shape = {}) {
    const HostIndex hosts(topology, {});
    flows.push_back({shortest_path(topology, hosts.at(from), hosts.at(to)), shape});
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

  [[nodiscard]] Measurement run() const {
    const auto same = [&](PortRef) -> const Settings& { return settings; };
    return measure(topology, flows, simulated_control(same), assumptions, timing, [] {});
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
