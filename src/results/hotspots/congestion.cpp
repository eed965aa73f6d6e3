#include "results/hotspots/congestion.hpp"

#include <algorithm>
#include <queue>

#include "results/analysis/link_rates.hpp"
#include "results/hotspots/destinations.hpp"

namespace ibccsweep {
namespace {

using Cause = CongestionTree::Cause;
using Trees = std::vector<CongestionTree>;

/// A port that is full only in bursts, or in turn with others, sends for at least this share.
constexpr double kBusyAtTimes = 0.02;
/// Roots are loaded alike if the least has this share of the first one's load.
constexpr double kAlike = 0.6;
/// A receiver takes from many if it gets this multiple of what one of its senders sends.
constexpr double kFanIn = 1.5;

/// A root that is not full needs more proof: it must hold up adapters for this share of the time,
/// summed over them. Any job that sends in bursts waits for less than that now and then.
constexpr double kNoticeable = 0.05;

/// The most of another port's time in which it can have waited for this root. Packets queue behind
/// a port only while that sends or waits itself, whereas CC holds senders back at any time.
double reach_of(const CongestionTree& tree) {
  constexpr double kSlack = 1.25;
  const auto is_slowed = [](const auto& victim) { return victim.sample.is_slowed; };
  if (!tree.is_traced() || tree.sample.has_marks || std::ranges::any_of(tree.victims, is_slowed)) {
    return 1;
  }
  return kSlack * (tree.sample.busy.value_or(1) + tree.sample.waiting.value_or(0));
}

/// Why a switch's port waits for its adapter.
Cause cause_at_receiver(const PortSample& sample) {
  if (sample.busy >= PortSample::kFull) return Cause::overload;
  // A port that waits for long cannot be full, whatever its data counter would have said.
  return sample.busy || sample.waiting > 1 - PortSample::kFull ? Cause::slow_receiver
                                                               : Cause::unknown;
}

double sum_of(const std::map<std::size_t, Supply>& supplies) {
  double sum = 0;
  for (const auto& [job, supply] : supplies) sum += supply.gbps;
  return sum;
}

class HotspotFinder {
 public:
  HotspotFinder(const Topology& topology, const FabricReading& reading, Destinations& destinations)
      : topology_(topology),
        reading_(reading),
        destinations_(destinations),
        traffic_(topology, reading) {}

  /// A busy link is a root only if other ports wait for it, and a busy link beside a true root may
  /// only seem to be waited for. So the surest roots are taken first, and each later one must
  /// explain some waiting that the earlier ones do not.
  std::vector<Hotspot> find() {
    Trees sure;
    Trees likely;
    for_each_port([&](PortRef port) { consider(port, sure, likely); });
    take_best(sure, 0);
    take_best(likely, kNoticeable);
    std::ranges::move(likely, std::back_inserter(sure));
    take_alike(std::move(sure));

    // What is still held up has a cause that the counters do not show.
    Trees rest;
    for_each_port([&](PortRef port) {
      const PortSample& sample = of(port);
      const bool ends_marked_route = is_last_hop(port) && of(peer(port)).has_marks;
      if (explained_.at(port) > 0) return;
      if (sample.waits()) {
        rest.push_back(grow(port, Cause::unknown));
      } else if (sample.held() > 0 || ends_marked_route) {
        rest.push_back(grow(port, Cause::marking));
      }
    });
    take_best(rest, kNoticeable);
    has_dropped_ = !rest.empty();

    for (Hotspot& pool : pools_) pool.blame = blame_for(pool);
    drop_even_load();
    return merged();
  }

  [[nodiscard]] bool has_dropped_even_load() const { return has_dropped_; }

 private:
  [[nodiscard]] const PortSample& of(PortRef port) const { return reading_.ports.at(port); }
  [[nodiscard]] PortRef peer(PortRef port) const { return peer_of(topology_, port); }
  [[nodiscard]] bool is_last_hop(PortRef port) const {
    return is_of_switch(topology_, port) && !is_of_switch(topology_, peer(port));
  }

  void for_each_port(const std::function<void(PortRef)>& visit) const {
    for (std::size_t node = 0; node < topology_.nodes.size(); ++node) {
      for (unsigned port = 1; port < topology_.nodes[node].ports.size(); ++port) {
        if (topology_.port({node, port}).peer) visit({node, port});
      }
    }
  }

  [[nodiscard]] CongestionTree grow(PortRef root, Cause cause) const {
    auto tree = CongestionTree::grow(root, cause, topology_, reading_, destinations_);
    if (cause != Cause::marking && weight(tree) > 0 && is_degraded(topology_, root)) {
      tree.cause = Cause::degraded_link;
    }
    tree.is_funnel = traffic_.is_funnel(tree.ends);
    return tree;
  }

  void consider(PortRef port, Trees& sure, Trees& likely) const {
    const PortSample& sample = of(port);
    if (!is_of_switch(topology_, port)) return;
    if (sample.waits()) {
      if (is_last_hop(port)) sure.push_back(grow(port, cause_at_receiver(sample)));
      return;
    }
    const bool is_full = sample.busy >= PortSample::kFull;
    if (!sample.has_marks && sample.busy < kBusyAtTimes) return;
    CongestionTree tree = grow(port, Cause::overload);
    if (sample.has_marks) {
      if (!is_full && !takes_from_many(tree)) tree.cause = Cause::marking;
      sure.push_back(std::move(tree));
    } else if (tree.victims.empty()) {
      return;
    } else if (is_full && (tree.cause == Cause::degraded_link || can_be_filled(tree))) {
      (is_last_hop(port) || !tree.ends.senders.empty() ? sure : likely).push_back(std::move(tree));
    } else if ((is_full && tree.is_funnel) ||
               (takes_from_many(tree) && can_be_filled(tree) && keeps_others_waiting(tree))) {
      likely.push_back(std::move(tree));
    }
  }

  /// A link that an unhindered sender fills is no root, although ports that wait lead to it.
  [[nodiscard]] bool can_be_filled(const CongestionTree& tree) const {
    const auto is_unknown = [](const auto& victim) { return !victim.sample.busy; };
    if (tree.ends.senders.empty() || std::ranges::any_of(tree.victims, is_unknown)) return true;
    return 2 * sum_of(traffic_.supplies(tree.ends)) >= tree.ends.gbps &&
           (!is_last_hop(tree.root) || takes_from_many(tree) ||
            !traffic_.exchange_data(tree.ends.senders));
  }

  /// Whether the root carries the traffic of several senders, or traffic to or from storage.
  [[nodiscard]] bool takes_from_many(const CongestionTree& tree) const {
    Supply most;
    for (const auto& [job, supply] : traffic_.supplies(tree.ends)) {
      if (supply.gbps > most.gbps) most = supply;
    }
    return most.gbps > 0 && (most.is_io || tree.ends.gbps >= kFanIn * most.sender_gbps);
  }

  /// A link between switches that is not full explains waiting, but not what CC does.
  [[nodiscard]] bool keeps_others_waiting(const CongestionTree& tree) const {
    return is_last_hop(tree.root) ||
           std::ranges::any_of(tree.victims, [](const auto& each) { return each.sample.waits(); });
  }

  /// The share of the time in which a port is held up, and no root so far explains that.
  [[nodiscard]] double unexplained(PortRef port, double reach) const {
    const double rest = of(port).held() - explained_.at(port);
    return rest >= PortSample::kWaiting ? std::min(rest, reach) : 0;
  }

  /// How much of that a tree would explain, summed over its ports.
  [[nodiscard]] double weight(const CongestionTree& tree) const {
    const double reach = reach_of(tree);
    // A switch that logs congestion is proof enough, even if no adapter's log says who was slowed.
    double sum = unexplained(tree.root, reach) + (tree.sample.has_marks ? PortSample::kWaiting : 0);
    for (const auto& victim : tree.victims) sum += unexplained(victim.port, reach);
    return sum;
  }

  /// The same for its adapters alone. A switch's port that waits for long counts a little too,
  /// since it harms whoever comes its way.
  [[nodiscard]] double harm_of(const CongestionTree& tree) const {
    constexpr double kOfAnyPort = 0.2;
    const double reach = reach_of(tree);
    double longest = unexplained(tree.root, reach);
    for (const auto& victim : tree.victims)
      longest = std::max(longest, unexplained(victim.port, reach));
    double sum = 0;
    for (const PortRef host : tree.ends.senders) sum += unexplained(host, reach);
    return std::max(sum, kOfAnyPort * longest);
  }

  /// Leaves the candidates that explain nothing more, or less harm than `least_harm`.
  void take_best(Trees& candidates, double least_harm) {
    // Of roots that explain as much, the one whose host only receives is the likelier.
    const auto entry = [&](std::size_t place) {
      const CongestionTree& tree = candidates[place];
      const double sent_back = is_last_hop(tree.root) ? of(peer(tree.root)).busy.value_or(0) : 0;
      return std::tuple(weight(tree), tree.sample.busy.value_or(0) - sent_back, place);
    };
    std::priority_queue<std::tuple<double, double, std::size_t>> queue;
    for (std::size_t place = 0; place < candidates.size(); ++place) queue.push(entry(place));
    Trees left;
    // Weights only fall, so a candidate that is still first with its latest weight is the best.
    while (!queue.empty()) {
      const std::size_t place = std::get<2>(queue.top());
      queue.pop();
      const auto latest = entry(place);
      if (std::get<0>(latest) == 0 || harm_of(candidates[place]) < least_harm) {
        left.push_back(std::move(candidates[place]));
      } else if (!queue.empty() && latest < queue.top()) {
        queue.push(latest);
      } else {
        if (pools_.empty()) first_weight_ = std::get<0>(latest);
        take(std::move(candidates[place]));
      }
    }
    candidates = std::move(left);
  }

  /// The roots of a pool are blamed together, as storage servers must be: any one of them could be
  /// filled by any of the jobs that write.
  [[nodiscard]] Hotspot* pool_for(const CongestionTree& tree) {
    const auto pool = std::ranges::find_if(pools_, [&](const Hotspot& each) {
      const CongestionTree& first = each.trees.front();
      if (!first.is_traced() || !tree.is_traced()) return first.cause == tree.cause;
      return is_last_hop(first.root) == is_last_hop(tree.root) &&
             (is_last_hop(tree.root) || first.is_funnel == tree.is_funnel) &&
             std::ranges::equal(reading_.jobs->at(peer(first.root)),
                                reading_.jobs->at(peer(tree.root))) &&
             mostly_overlap(each.ends.senders, tree.ends.senders);
    });
    return pool == pools_.end() ? nullptr : &*pool;
  }

  void take(CongestionTree tree) {
    const double reach = reach_of(tree);
    explained_[tree.root] += 1;
    for (const auto& victim : tree.victims) explained_[victim.port] += reach;
    Hotspot* pool = pool_for(tree);
    if (pool == nullptr) pool = &pools_.emplace_back();
    pool->ends.add(tree.ends);
    pool->trees.push_back(std::move(tree));
  }

  /// Of eight servers that are loaded alike, the first explains all the waiting. The others are
  /// roots too, as long as the senders that are held up send enough to load them all.
  void take_alike(Trees candidates) {
    const auto sent_back = [&](const CongestionTree& tree) {
      return is_last_hop(tree.root) ? of(peer(tree.root)).busy.value_or(0) : 0;
    };
    std::ranges::stable_sort(candidates, std::greater(), [&](const CongestionTree& tree) {
      return tree.sample.busy.value_or(0) - sent_back(tree);
    });
    for (CongestionTree& tree : candidates) {
      const Hotspot* pool = pool_for(tree);
      if (pool == nullptr) continue;
      const CongestionTree& first = pool->trees.front();
      const double load = first.sample.busy.value_or(1);
      if (tree.sample.busy < kAlike * load ||
          std::abs(sent_back(tree) - sent_back(first)) > (1 - kAlike) * load) {
        continue;
      }
      Bottleneck both = pool->ends;
      both.add(tree.ends);
      if (sum_of(traffic_.supplies(both)) >= both.gbps - (tree.ends.gbps / 2))
        take(std::move(tree));
    }
  }

  [[nodiscard]] Blame blame_for(const Hotspot& pool) const {
    const CongestionTree& first = pool.trees.front();
    const auto& senders = pool.ends.senders;
    // One sender that a damaged cable or a slow server holds up has done nothing wrong.
    const bool is_fault = first.cause == Cause::degraded_link ||
                          (first.cause == Cause::slow_receiver &&
                           reading_.jobs->at(peer(first.root)).front() == JobMap::kNoJob);
    if (!first.is_traced() || (is_fault && senders.size() < 2)) return {};

    const bool is_shared = !is_last_hop(first.root);
    const auto supplies = traffic_.supplies(pool.ends);
    if (2 * sum_of(supplies) < pool.ends.gbps)
      return {.suspects = traffic_.main_senders(pool.ends)};
    Blame blame = Blame::of(supplies, pool.ends.gbps, is_shared);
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
    for_each_port([&](PortRef port) { waiting += of(port).held(); });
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
    return backed_up > 0.75 || (loaded > 0.5 && 2 * first_weight_ < waiting) ||
           (alike > 0.75 && 2 * hosts.size() > all_hosts);
  }

  /// Hosts that exchange data as fast as they can always wait somewhere. That is no hotspot, unless
  /// one link stands out. What CC slows always counts, since it may slow far more than is needed.
  void drop_even_load() {
    if (pools_.empty()) return;
    const bool is_even = is_even_everywhere();
    const auto is_even_load = [&](const Hotspot& pool) {
      const CongestionTree& first = pool.trees.front();
      const auto& senders = pool.ends.senders;
      if (first.cause == Cause::degraded_link || first.sample.has_marks ||
          (pool.is_certain() && first.is_funnel) ||
          std::ranges::any_of(senders, [&](PortRef host) { return of(host).is_slowed; })) {
        return false;
      }
      const bool is_exchange = traffic_.exchange_data(senders);
      const auto supplies = traffic_.supplies(pool.ends);
      const auto does_io = [&](const auto& cause) { return supplies.at(cause.first).is_io; };
      if (std::ranges::any_of(pool.blame.causes, does_io)) return false;
      if (is_last_hop(first.root) && first.is_traced()) {
        return is_even && (is_exchange || !takes_from_many(first));
      }
      return is_even || (is_exchange && !pool.is_certain());
    };
    has_dropped_ = std::erase_if(pools_, is_even_load) > 0 || has_dropped_;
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
             return one.is_caused_by(reading_.jobs->at(host));
           });
  }

  std::vector<Hotspot> merged() {
    std::vector<Hotspot> hotspots;
    for (Hotspot& pool : pools_) {
      const auto same = std::ranges::find_if(
          hotspots, [&](const Hotspot& other) { return belong_together(other, pool); });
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
  Destinations& destinations_;
  JobTraffic traffic_;
  PortTable<double> explained_;  ///< the share of each port's time that the roots so far explain
  std::vector<Hotspot> pools_;
  double first_weight_ = 0;
  bool has_dropped_ = false;
};

}  // namespace

bool mostly_overlap(const std::vector<PortRef>& one, const std::vector<PortRef>& other) {
  std::vector<PortRef> shared;
  std::ranges::set_intersection(one, other, std::back_inserter(shared));
  return !shared.empty() && 2 * shared.size() >= std::min(one.size(), other.size());
}

bool Hotspot::is_certain() const {
  const CongestionTree& first = trees.front();
  return first.cause == Cause::degraded_link ||
         (first.is_traced() && first.sample.busy >= PortSample::kFull);
}

bool Hotspot::is_caused_by(std::span<const std::size_t> jobs) const {
  return std::ranges::any_of(jobs, [&](std::size_t job) { return blame.causes.contains(job); });
}

void Hotspot::add(Hotspot other) {
  const double all = std::max(ends.gbps + other.ends.gbps, 1e-9);
  if (blame.causes.empty()) {
    if (!other.blame.causes.empty() || blame.suspects.empty()) blame = std::move(other.blame);
  } else if (!other.blame.causes.empty()) {
    blame.is_by_reads = blame.is_by_reads || other.blame.is_by_reads;
    for (auto& [job, share] : blame.causes) share *= ends.gbps / all;
    for (const auto& [job, share] : other.blame.causes) {
      blame.causes[job] += share * other.ends.gbps / all;
    }
  }
  ends.add(other.ends);
  std::ranges::move(other.trees, std::back_inserter(trees));
}

Congestion::Congestion(const RoutedFabric& fabric, const FabricReading& reading) {
  Destinations destinations(fabric, reading);
  HotspotFinder finder(fabric.topology, reading, destinations);
  hotspots = finder.find();
  is_evenly_loaded = finder.has_dropped_even_load();
  is_adaptive = destinations.is_adaptive();
}

}  // namespace ibccsweep
