#include "results/hotspots/seen_flows.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "results/hotspots/destinations.hpp"

namespace ibccsweep {
namespace {

using Ports = std::vector<PortRef>;
using Shape = SeenFlows::Shape;

/// Each victim is one more target for `tune`, and costs it time.
constexpr std::size_t kMostVictimJobs = 3;
/// A host takes part if it moves this share of what the busiest does. Acknowledgements are less.
constexpr double kTakesPart = 0.1;

class FlowGuesser {
 public:
  FlowGuesser(const RoutedFabric& fabric, const FabricReading& reading, const Hotspot& hotspot)
      : topology_(fabric.topology),
        reading_(reading),
        hotspot_(hotspot),
        traffic_(fabric.topology, reading),
        destinations_(fabric, reading),
        by_job_(reading.jobs->size()) {
    for (const PortRef host : host_ports(topology_)) {
      for (const std::size_t job : reading.jobs->at(host)) by_job_[job].push_back(host);
    }
  }

  std::vector<SeenFlows> guess() && {
    std::map<std::size_t, double> held;
    for (const PortRef host : hotspot_.ends.senders) {
      for (const std::size_t job : reading_.jobs->at(host)) {
        held[job] += reading_.ports.at(host).held();
      }
    }
    for (const auto& [job, share] : hotspot_.blame.causes) {
      add_job(job, false);
      held.erase(job);
    }
    const bool holds_up_others = held.erase(JobMap::kNoJob) > 0;
    for (std::size_t count = 0; count < kMostVictimJobs && !held.empty(); ++count) {
      const auto worst =
          std::ranges::max_element(held, {}, [](const auto& job) { return job.second; });
      add_job(worst->first, !contains(hotspot_.blame.suspects, worst->first));
      held.erase(worst);
    }
    if (holds_up_others) add_hosts_without_job();
    return std::move(flows_);
  }

 private:
  [[nodiscard]] double surplus(PortRef host) const {
    return traffic_.sent(host) - traffic_.received(host);
  }

  /// Those of `hosts` whose figure is a good part of the greatest.
  template <typename Figure>
  static Ports leading(Ports hosts, Figure figure) {
    double most = 0;
    for (const PortRef host : hosts) most = std::max(most, figure(host));
    std::erase_if(hosts, [&](PortRef host) { return figure(host) <= kTakesPart * most; });
    return hosts;
  }
  /// A sender far from the root may get only a trickle through, so each counts by the rate that it
  /// would have if it were not held up.
  [[nodiscard]] Ports sources(const Ports& hosts) const {
    return leading(hosts, [&](PortRef host) {
      return surplus(host) / std::max(1 - reading_.ports.at(host).held(), PortSample::kInUse);
    });
  }
  [[nodiscard]] Ports sinks(const Ports& hosts) const {
    return leading(hosts, [&](PortRef host) { return -surplus(host); });
  }

  /// Other jobs may use other servers meanwhile. So this keeps the servers at the hotspot, and of
  /// the others only as many as are needed for most of the job's rate.
  void keep_enough(Ports& servers, const Ports& at_hotspot, double gbps) const {
    constexpr double kMost = 0.8;
    double missing = kMost * gbps;
    for (const PortRef server : servers) {
      missing -= contains(at_hotspot, server) ? std::abs(surplus(server)) : 0;
    }
    std::erase_if(servers, [&](PortRef server) {
      return !contains(at_hotspot, server) &&
             std::exchange(missing, missing - std::abs(surplus(server))) <= 0;
    });
  }

  void add_job(std::size_t job, bool is_victim) {
    const Ports& hosts = by_job_[job];
    const Ports& outside = by_job_[JobMap::kNoJob];
    double sent = 0;
    double net = 0;
    double one_way = 0;
    for (const PortRef host : hosts) {
      sent += traffic_.sent(host);
      net += surplus(host);
      one_way += std::abs(surplus(host));
    }
    SeenFlows flows{reading_.jobs->name(job), is_victim};
    if (2 * one_way < sent && (is_victim || std::abs(net) < kTakesPart * sent)) {
      flows.shape = Shape::collective;
      flows.from = leading(hosts, [&](PortRef host) { return traffic_.sent(host); });
      if (flows.from.size() > 1) flows_.push_back(std::move(flows));
      return;
    }
    using enum SeenFlows::Direction;
    if (2 * std::abs(net) > one_way) flows.direction = net > 0 ? writes : reads;
    flows.from = sources(flows.direction == reads ? outside : hosts);
    flows.to = sinks(flows.direction == writes ? outside : hosts);
    if (!is_victim && flows.direction == writes) {
      keep_enough(flows.to, hotspot_.ends.receivers, net);
    }
    if (!is_victim && flows.direction == reads) {
      keep_enough(flows.from, hotspot_.ends.senders, -net);
    }
    if (flows.to.empty() && !is_victim) {  // It sends to the hosts of another job.
      flows.to = sinks(hotspot_.ends.receivers);
      flows.direction = within;
    }
    if (is_victim && flows.direction == within && flows.from.size() == flows.to.size()) {
      // Each flow has the same rate at both ends.
      flows.shape = Shape::in_order;
      std::ranges::stable_sort(flows.from, {}, [&](PortRef host) { return surplus(host); });
      std::ranges::stable_sort(flows.to, {}, [&](PortRef host) { return -surplus(host); });
    }
    if (flows.from.empty() || flows.to.empty()) return;
    taken_.insert(flows.from.begin(), flows.from.end());
    taken_.insert(flows.to.begin(), flows.to.end());
    flows_.push_back(std::move(flows));
  }

  /// Whether packets from one host to another may wait at a port of the hotspot between switches.
  [[nodiscard]] bool is_held_on_the_way(PortRef from, PortRef to) {
    const std::size_t first_switch = peer_of(topology_, from).node;
    for (unsigned number = 1; number < topology_.nodes[first_switch].ports.size(); ++number) {
      const PortRef exit{first_switch, number};
      if (!reading_.ports.at(exit).waits() || !is_of_switch(topology_, peer_of(topology_, exit))) {
        continue;
      }
      if (destinations_.leads_to(exit, to)) return true;
    }
    return false;
  }

  /// Each receiver that is no root gets the sender whose rate is nearest its own, as a victim. The
  /// other senders load the roots.
  void add_hosts_without_job() {
    constexpr double kSameRate = 0.2;
    const auto is_spoken_for = [&](PortRef host) {
      return reading_.jobs->at(host).front() != JobMap::kNoJob || taken_.contains(host);
    };
    SeenFlows hot{.from = hotspot_.ends.senders, .to = hotspot_.ends.receivers};
    std::erase_if(hot.from, is_spoken_for);
    if (!sinks(hot.to).empty()) hot.to = sinks(hot.to);
    const bool has_cause = !hotspot_.blame.causes.empty();

    SeenFlows victims{.is_victim = true, .shape = Shape::in_order};
    for (const PortRef to : by_job_[JobMap::kNoJob]) {
      if (!reading_.ports.at(peer_of(topology_, to)).is_in_use() || contains(hot.to, to) ||
          hot.from.size() < (has_cause ? 1 : 3)) {
        continue;
      }
      const auto gap = [&](PortRef from) {
        const double difference = std::abs((traffic_.sent(from) / traffic_.received(to)) - 1);
        return from != to && difference <= kSameRate && is_held_on_the_way(from, to) ? difference
                                                                                     : 1;
      };
      const auto from = std::ranges::min_element(hot.from, {}, gap);
      if (gap(*from) > kSameRate) continue;
      victims.from.push_back(*from);
      victims.to.push_back(to);
      hot.from.erase(from);
    }
    if (!has_cause && !hot.from.empty() && !hot.to.empty() && hotspot_.trees.front().is_traced()) {
      flows_.insert(flows_.begin(), std::move(hot));
    } else if (!has_cause && hot.from.size() > 1 && traffic_.exchange_data(hot.from)) {
      flows_.push_back(
          {.is_victim = true, .shape = Shape::collective, .from = std::move(hot.from)});
    }
    if (!victims.from.empty()) flows_.push_back(std::move(victims));
  }

  const Topology& topology_;
  const FabricReading& reading_;
  const Hotspot& hotspot_;
  JobTraffic traffic_;
  Destinations destinations_;
  std::vector<Ports> by_job_;
  std::set<PortRef> taken_;  ///< the ends of the flows so far
  std::vector<SeenFlows> flows_;
};

}  // namespace

std::vector<SeenFlows> guess_flows(const RoutedFabric& fabric, const FabricReading& reading,
                                   const Hotspot& hotspot) {
  return FlowGuesser(fabric, reading, hotspot).guess();
}

}  // namespace ibccsweep
