#include "results/hotspots/congestion.hpp"

#include <algorithm>

#include "results/hotspots/roots.hpp"
#include "support/value.hpp"

namespace ibccsweep {
namespace {

/// Decides which pools of roots are hotspots, and whose they are.
class PoolJudge {
 public:
  PoolJudge(const Topology& topology, const FabricReading& reading, const JobTraffic& traffic,
            Roots& roots)
      : topology_(topology), reading_(reading), traffic_(traffic), roots_(roots) {}

  std::vector<Hotspot> hotspots() {
    for (Hotspot& pool : roots_.pools) pool.blame = blame_for(pool);
    drop_even_load();
    drop_fringes();
    return merged();
  }

 private:
  [[nodiscard]] const PortSample& of(PortRef port) const { return reading_.ports.at(port); }
  [[nodiscard]] PortRef peer(PortRef port) const { return peer_of(topology_, port); }

  [[nodiscard]] Blame blame_for(const Hotspot& pool) const {
    const CongestionTree& first = pool.trees.front();
    const auto& senders = pool.ends.senders;
    // One sender that a damaged cable or a slow server holds up has done nothing wrong.
    const bool is_fault = first.cause == CongestionTree::Cause::degraded_link ||
                          (first.cause == CongestionTree::Cause::slow_receiver &&
                           reading_.jobs->at(peer(first.root)).front() == JobMap::kNoJob);
    if (!first.is_traced() || (is_fault && senders.size() < 2)) return {};

    const bool is_shared = !is_last_hop(topology_, first.root);
    const bool is_explained = traffic_.explains(pool.ends);
    if (!is_explained && (is_shared || !traffic_.gathers(pool.ends))) {
      return {.suspects = traffic_.main_senders(pool.ends)};
    }
    const auto supplies = traffic_.supplies(is_explained ? pool.ends : pool.ends.with_any_sender());
    const auto link = first.is_funnel ? Blame::Link::funnel : Blame::Link::between_switches;
    Blame blame = Blame::of(supplies, pool.ends.gbps, is_shared ? link : Blame::Link::last_hop);
    // A job's own exchange fills links between switches on any fabric that is tapered or statically
    // routed. That makes it a cause only if it holds up others.
    std::erase_if(blame.causes, [&](const auto& cause) {
      const auto is_own = [&](PortRef host) {
        return contains(reading_.jobs->at(host), cause.first);
      };
      const bool is_exchange =
          is_shared && !supplies.at(cause.first).is_io && !first.is_funnel &&
          (first.sample.busy < PortSample::kFull || std::ranges::all_of(senders, is_own));
      if (is_exchange) blame.suspects.push_back(cause.first);
      return is_exchange;
    });
    return blame;
  }

  /// Whether most hosts that take part receive much, and no root explains half of the waiting; or
  /// whether nearly all of them are held up while they receive about the same.
  [[nodiscard]] bool is_even_everywhere() const {
    std::vector<PortRef> hosts = host_ports(topology_);
    const std::size_t all_hosts = hosts.size();
    std::erase_if(hosts, [&](PortRef host) {
      return !of(host).is_in_use() && !of(peer(host)).is_in_use() && !of(host).waits() &&
             !of(peer(host)).waits();
    });
    if (hosts.size() < 4) return false;
    const auto share = [&](auto test) {
      return static_cast<double>(std::ranges::count_if(hosts, test)) /
             static_cast<double>(hosts.size());
    };
    double waiting = 0;
    for_each_cabled_port(topology_, [&](PortRef port) { waiting += of(port).held(); });
    double mean = 0;
    for (const PortRef host : hosts) mean += of(peer(host)).busy.value_or(0);
    mean /= static_cast<double>(hosts.size());

    const double backed_up = share([&](PortRef host) {
      return of(peer(host)).waits() || of(peer(host)).busy >= PortSample::kFull;
    });
    const double loaded = share([&](PortRef host) { return of(peer(host)).busy >= 0.25; });
    const double alike = share([&](PortRef host) {
      return of(host).waits() && of(peer(host)).busy >= mean / 2 && of(peer(host)).busy <= 2 * mean;
    });
    return backed_up > 0.75 || (loaded > 0.5 && 2 * roots_.first_weight < waiting) ||
           (alike > 0.75 && 2 * hosts.size() > all_hosts);
  }

  /// Hosts that exchange data as fast as they can always wait somewhere. That is no hotspot, unless
  /// one link stands out. What CC slows always counts, since it may slow far more than is needed.
  void drop_even_load() {
    if (roots_.pools.empty()) return;
    const bool is_even = is_even_everywhere();
    const auto is_even_load = [&](const Hotspot& pool) {
      const CongestionTree& first = pool.trees.front();
      const auto& senders = pool.ends.senders;
      if (first.cause == CongestionTree::Cause::degraded_link || first.sample.has_marks ||
          (pool.is_certain() && first.is_funnel) ||
          std::ranges::any_of(senders, [&](PortRef host) { return of(host).is_slowed; })) {
        return false;
      }
      const bool is_exchange = traffic_.exchange_data(senders);
      const auto supplies = traffic_.supplies(pool.ends);
      const auto does_io = [&](const auto& cause) {
        return find_in(supplies, cause.first).value_or(Supply()).is_io;
      };
      if (std::ranges::any_of(pool.blame.causes, does_io)) return false;
      if (is_last_hop(topology_, first.root) && first.is_traced()) {
        return is_even && (is_exchange || !traffic_.takes_from_many(first.ends));
      }
      return is_even || (is_exchange && !pool.is_certain());
    };
    if (std::erase_if(roots_.pools, is_even_load) > 0) roots_.has_other_waiting = true;
  }

  /// A hotspot makes ports wait here and there that the routes do not lead back to it. Beside it,
  /// a root that is not full and holds up next to no adapter is just that.
  void drop_fringes() {
    const auto is_fringe = [&](const Hotspot& pool) {
      const PortSample& root = pool.trees.front().sample;
      return root.busy < PortSample::kFull && !root.has_marks &&
             pool.trees.front().cause != CongestionTree::Cause::slow_receiver &&
             pool.held_adapters(reading_) < Roots::kNoticeable;
    };
    // If all pools are that slight, the surest one stays, which comes first.
    auto& pools = roots_.pools;
    const bool has_core = !std::ranges::all_of(pools, is_fringe);
    const auto first = pools.begin() + (has_core || pools.empty() ? 0 : 1);
    pools.erase(std::remove_if(first, pools.end(), is_fringe), pools.end());
  }

  /// Whether two pools have a cause in common, or else senders and no different causes.
  [[nodiscard]] bool belong_together(const Hotspot& one, const Hotspot& other) const {
    const auto& causes = one.blame.causes;
    if (!causes.empty() && !other.blame.causes.empty()) {
      return std::ranges::any_of(
          causes, [&](const auto& cause) { return other.blame.causes.contains(cause.first); });
    }
    if (causes.empty() && !other.blame.causes.empty()) return belong_together(other, one);
    if (!mostly_overlap(one.ends.senders, other.ends.senders)) return false;
    // A link that is full or damaged may have held up other jobs before this one began its burst.
    return causes.empty() || !other.is_certain() ||
           std::ranges::all_of(other.ends.senders, [&](PortRef host) {
             return one.sends_for_a_cause(reading_.jobs->at(host));
           });
  }

  std::vector<Hotspot> merged() {
    std::vector<Hotspot> hotspots;
    for (Hotspot& pool : roots_.pools) {
      const auto same = std::ranges::find_if(
          hotspots, [&](const Hotspot& earlier) { return belong_together(earlier, pool); });
      if (same == hotspots.end()) {
        hotspots.push_back(std::move(pool));
      } else {
        same->add(std::move(pool));
      }
    }
    return hotspots;
  }

  const Topology& topology_;
  const FabricReading& reading_;
  const JobTraffic& traffic_;
  Roots& roots_;
};

}  // namespace

Congestion::Congestion(const RoutedFabric& fabric, const FabricReading& reading) {
  Destinations destinations(fabric, reading);
  const JobTraffic traffic(fabric.topology, reading);
  Roots roots = Roots::find(fabric.topology, reading, destinations, traffic);
  hotspots = PoolJudge(fabric.topology, reading, traffic, roots).hotspots();
  has_other_waiting = roots.has_other_waiting;
  is_adaptive = destinations.is_adaptive();
}

}  // namespace ibccsweep
