#include "results/hotspots/roots.hpp"

#include <algorithm>
#include <queue>

#include "results/analysis/link_rates.hpp"

namespace ibccsweep {
namespace {

using Cause = CongestionTree::Cause;
using Trees = std::vector<CongestionTree>;

/// A port that is full only in bursts, or in turn with others, sends for at least this share.
constexpr double kBusyAtTimes = 0.02;
/// Roots are loaded alike if the least has this share of the first one's load.
constexpr double kAlike = 0.6;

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

class RootFinder {
 public:
  RootFinder(const Topology& topology, const FabricReading& reading, Destinations& destinations,
             const JobTraffic& traffic)
      : topology_(topology), reading_(reading), destinations_(destinations), traffic_(traffic) {}

  /// A busy link is a root only if other ports wait for it, and a busy link beside a true root may
  /// only seem to be waited for. So the surest roots are taken first, and each later one must
  /// explain some waiting that the earlier ones do not.
  Roots find() && {
    Trees sure;
    Trees likely;
    for_promising_ports([&](PortRef port) { consider(port, sure, likely); });
    take_best(sure, 0);
    take_best(likely, Roots::kNoticeable);
    std::ranges::move(likely, std::back_inserter(sure));
    take_alike(std::move(sure));

    // What is still held up has a cause that the counters do not show.
    Trees rest;
    for_promising_ports([&](PortRef port) {
      const PortSample& sample = of(port);
      const bool ends_marked_route = is_last_hop(topology_, port) && of(peer(port)).has_marks;
      if (explained_.at(port) > 0) return;
      if (sample.waits()) {
        rest.push_back(grow(port, Cause::unknown));
      } else if (sample.held() > 0 || ends_marked_route) {
        rest.push_back(grow(port, Cause::marking));
      }
    });
    take_best(rest, Roots::kNoticeable);
    return {std::move(pools_), first_weight_, !rest.empty()};
  }

 private:
  [[nodiscard]] const PortSample& of(PortRef port) const { return reading_.ports.at(port); }
  [[nodiscard]] PortRef peer(PortRef port) const { return peer_of(topology_, port); }

  /// How much a port's host sends. Of two busy ports, that to a host which only receives is the
  /// likelier root.
  [[nodiscard]] double sent_back(PortRef port) const {
    return is_last_hop(topology_, port) ? of(peer(port)).busy.value_or(0) : 0;
  }

  /// Where all ports wait a little, each tree has most of the fabric, and growing them all would
  /// take the square of its size. So the likeliest roots come first, until the work is spent.
  void for_promising_ports(const std::function<void(PortRef)>& visit) {
    constexpr std::size_t kLeastWork = 200'000;
    constexpr std::size_t kWorkForEachPort = 20;
    std::vector<std::pair<double, PortRef>> ports;
    for_each_cabled_port(topology_, [&](PortRef port) {
      const PortSample& sample = of(port);
      const double load = sample.busy.value_or(0) + sample.held() - (sent_back(port) / 2);
      ports.emplace_back(-load - (sample.has_marks ? 1 : 0), port);
    });
    std::ranges::sort(ports);
    grown_ports_ = 0;
    for (const auto& [rank, port] : ports) {
      if (grown_ports_ > std::max(kLeastWork, kWorkForEachPort * ports.size())) return;
      visit(port);
    }
  }

  [[nodiscard]] CongestionTree grow(PortRef root, Cause cause) {
    auto tree = CongestionTree::grow(root, cause, topology_, reading_, destinations_);
    grown_ports_ += tree.victims.size();
    if (cause != Cause::marking && weight(tree) > 0 && is_degraded(topology_, root)) {
      tree.cause = Cause::degraded_link;
    }
    tree.is_funnel = traffic_.is_funnel(tree.ends);
    return tree;
  }

  void consider(PortRef port, Trees& sure, Trees& likely) {
    const PortSample& sample = of(port);
    if (!is_of_switch(topology_, port)) return;
    if (sample.waits()) {
      if (is_last_hop(topology_, port)) sure.push_back(grow(port, cause_at_receiver(sample)));
      return;
    }
    const bool is_full = sample.busy >= PortSample::kFull;
    if (!sample.has_marks && sample.busy < kBusyAtTimes) return;
    CongestionTree tree = grow(port, Cause::overload);
    if (sample.has_marks) {
      if (!is_full && !traffic_.takes_from_many(tree.ends)) tree.cause = Cause::marking;
      sure.push_back(std::move(tree));
    } else if (tree.victims.empty()) {
      return;
    } else if (is_full && (tree.cause == Cause::degraded_link || can_be_filled(tree))) {
      (is_last_hop(topology_, port) || !tree.ends.senders.empty() ? sure : likely)
          .push_back(std::move(tree));
    } else if ((is_full && tree.is_funnel) ||
               (is_full && is_last_hop(topology_, port) && traffic_.gathers(tree.ends)) ||
               (traffic_.takes_from_many(tree.ends) && can_be_filled(tree) &&
                keeps_others_waiting(tree))) {
      likely.push_back(std::move(tree));
    }
  }

  /// A link that an unhindered sender fills is no root, although ports that wait lead to it.
  [[nodiscard]] bool can_be_filled(const CongestionTree& tree) const {
    const auto is_unknown = [](const auto& victim) { return !victim.sample.busy; };
    if (tree.ends.senders.empty() || std::ranges::any_of(tree.victims, is_unknown)) return true;
    return traffic_.explains(tree.ends) &&
           (!is_last_hop(topology_, tree.root) || traffic_.takes_from_many(tree.ends) ||
            !traffic_.exchange_data(tree.ends.senders));
  }

  /// Such a link is a root even if another hotspot holds up its senders too, and explains their
  /// waiting.
  [[nodiscard]] bool is_filled_by_a_job(const CongestionTree& tree) const {
    if (!is_last_hop(topology_, tree.root) || tree.sample.busy < PortSample::kFull ||
        !tree.is_funnel) {
      return false;
    }
    return traffic_.takes_from_many(tree.ends) && traffic_.explains(tree.ends) &&
           !Blame::of(traffic_.supplies(tree.ends), tree.ends.gbps, Blame::Link::last_hop)
                .causes.empty();
  }

  /// A link between switches that is not full explains waiting, but not what CC does.
  [[nodiscard]] bool keeps_others_waiting(const CongestionTree& tree) const {
    return is_last_hop(topology_, tree.root) ||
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
    for (const auto& victim : tree.victims) {
      longest = std::max(longest, unexplained(victim.port, reach));
    }
    double sum = 0;
    for (const PortRef host : tree.ends.senders) sum += unexplained(host, reach);
    return std::max(sum, kOfAnyPort * longest);
  }

  /// Leaves the candidates that explain nothing more, or less harm than `least_harm`.
  void take_best(Trees& candidates, double least_harm) {
    const auto entry = [&](std::size_t place) {
      const CongestionTree& tree = candidates[place];
      return std::tuple(weight(tree), tree.sample.busy.value_or(0) - sent_back(tree.root), place);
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
      return is_last_hop(topology_, first.root) == is_last_hop(topology_, tree.root) &&
             (is_last_hop(topology_, tree.root) || first.is_funnel == tree.is_funnel) &&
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
    std::ranges::stable_sort(candidates, std::greater(), [&](const CongestionTree& tree) {
      return tree.sample.busy.value_or(0) - sent_back(tree.root);
    });
    for (CongestionTree& tree : candidates) {
      const Hotspot* pool = pool_for(tree);
      if (pool == nullptr) {
        if (is_filled_by_a_job(tree)) take(std::move(tree));
        continue;
      }
      const CongestionTree& first = pool->trees.front();
      const double load = first.sample.busy.value_or(1);
      if (tree.sample.busy < kAlike * load ||
          std::abs(sent_back(tree.root) - sent_back(first.root)) > (1 - kAlike) * load) {
        continue;
      }
      Bottleneck both = pool->ends;
      both.add(tree.ends);
      if (traffic_.whole_supply(both) >= both.gbps - (tree.ends.gbps / 2)) take(std::move(tree));
    }
  }

  const Topology& topology_;
  const FabricReading& reading_;
  Destinations& destinations_;
  const JobTraffic& traffic_;
  PortTable<double> explained_;  ///< the share of each port's time that the roots so far explain
  std::vector<Hotspot> pools_;
  double first_weight_ = 0;
  std::size_t grown_ports_ = 0;
};

}  // namespace

Roots Roots::find(const Topology& topology, const FabricReading& reading,
                  Destinations& destinations, const JobTraffic& traffic) {
  return RootFinder(topology, reading, destinations, traffic).find();
}

}  // namespace ibccsweep
