#pragma once

#include "results/hotspots/watch.hpp"
#include "tests/property.hpp"
#include "topology/fat_tree.hpp"
#include "topology/hostlist.hpp"

namespace ibccsweep {

/// A fat tree, and readings of it whose counters follow from simple flows.
class MadeUpFabric {
 public:
  static constexpr double kLinkGbps = 100;

  explicit MadeUpFabric(unsigned radix, unsigned levels)
      : routed{build_fat_tree({.radix = radix, .levels = levels})}, index_(routed.topology, {}) {
    routed.routes = minhop_routes(routed.topology);
  }

  [[nodiscard]] PortRef host(const std::string& name) const { return index_.at(name); }
  [[nodiscard]] PortRef last_hop(const std::string& name) const {
    return peer_of(routed.topology, host(name));
  }

  /// The idle reading from `second` to the next, with jobs as in a job list.
  [[nodiscard]] FabricReading reading(double second = 0, std::string_view jobs = "") const {
    return {Seconds(second),
            Seconds(second + 1),
            {},
            std::make_shared<const JobMap>(read_job_list(make_source("jobs", jobs)), index_)};
  }

  void send(FabricReading& reading, const std::string& from, const std::string& to,
            double share) const {
    for (const PortRef exit : path(from, to)) {
      PortSample& sample = reading.ports[exit];
      sample.busy = sample.busy.value_or(0) + share;
      sample.gbps += share * kLinkGbps;
    }
  }

  /// The senders fill the receiver's link for `part` of the reading. Ports before the one where
  /// they have all met wait whenever they do not send. Returns that one.
  PortRef incast(FabricReading& reading, const std::string& senders,
                 const std::string& to,  // NOLINT(*-use-nodiscard)
                 double part = 1) const {
    const Strings hosts = expand_hostlist(senders);
    std::map<PortRef, std::size_t> flows;
    for (const std::string& from : hosts) {
      send(reading, from, to, part / static_cast<double>(hosts.size()));
      for (const PortRef exit : path(from, to)) ++flows[exit];
    }
    for (const auto& [exit, count] : flows) {
      reading.ports[exit].waiting =
          part * (1 - (static_cast<double>(count) / static_cast<double>(hosts.size())));
    }
    const auto way = path(hosts.front(), to);
    return *std::ranges::find_if(way, [&](PortRef exit) { return flows[exit] == hosts.size(); });
  }

  [[nodiscard]] std::vector<PortRef> path(const std::string& from, const std::string& to) const {
    return routed.routes.path(routed.topology, host(from), host(to));
  }

  /// Some different hosts, in any order.
  [[nodiscard]] Strings pick_hosts(unsigned count) const {
    Strings rest = index_.all();
    Strings hosts;
    while (hosts.size() < count) {
      const auto chosen = rest.begin() + pick(0, static_cast<unsigned>(rest.size() - 1));
      hosts.push_back(*chosen);
      rest.erase(chosen);
    }
    return hosts;
  }

  RoutedFabric routed;

 private:
  HostIndex index_;
};

}  // namespace ibccsweep
