#include "results/analysis/congestion.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "results/analysis/link_rates.hpp"

namespace ibccsweep {
namespace {

using Cause = CongestionTree::Cause;

constexpr double kFull = 0.85;
constexpr double kInUse = 0.002;

/// Why a switch's port waits for its adapter.
Cause cause_at_receiver(const PortSample& sample) {
  if (sample.busy >= kFull) return Cause::overload;
  // A port that waits for long cannot be full, whatever its data counter would have said.
  return sample.busy || sample.waiting > 1 - kFull ? Cause::slow_receiver : Cause::unknown;
}

class TreeFinder {
 public:
  TreeFinder(const Topology& topology, const PortSamples& samples, const LeadsTo& leads_to)
      : topology_(topology), samples_(samples), leads_to_(leads_to) {
    for (const PortRef end : topology.end_ports()) {
      if (end.port == 0 || topology.nodes[end.node].is_aggregation_node()) continue;
      hosts_.push_back(end);
      if (may_be_in_use(peer(end)) || waits(peer(end))) receivers_.push_back(end);
    }
    if (receivers_.empty()) receivers_ = hosts_;  // No data counter shows who receives.
  }

  /// A full link is a root only if other ports wait for it, and a full link beside a true root may
  /// only seem to be waited for. So the root that explains the most waiting is taken first, and
  /// each later root must explain some waiting that the earlier ones do not.
  std::vector<CongestionTree> find() {
    std::vector<CongestionTree> candidates;
    for (const auto& [port, sample] : samples_) {
      if (!is_switch(port)) continue;
      if (waits(port) && !is_switch(peer(port))) {
        candidates.push_back(grow(port, cause_at_receiver(sample)));
      }
      if (!waits(port) && sample.busy >= kFull) candidates.push_back(grow(port, Cause::overload));
    }
    take_best(candidates);

    // What still waits is held up by something that the counters do not show.
    candidates.clear();
    for (const auto& [port, sample] : samples_) {
      if (waits(port) && !explained_.contains(port)) {
        candidates.push_back(grow(port, Cause::unknown));
      }
    }
    take_best(candidates);
    return std::move(trees_);
  }

  /// Whether the load is even: most hosts that take part receive much, and no root explains half of
  /// the waiting.
  [[nodiscard]] bool is_even(const std::vector<CongestionTree>& trees) const {
    if (trees.empty()) return false;
    const auto count = [&](auto test) { return 2 * std::ranges::count_if(hosts_, test); };
    const auto taking_part = count([&](PortRef host) {
                               return of(host).busy >= kInUse || of(peer(host)).busy >= kInUse ||
                                      waits(host) || waits(peer(host));
                             }) /
                             2;
    if (taking_part < 4) return false;
    const auto backed_up =
        count([&](PortRef host) { return waits(peer(host)) || of(peer(host)).busy >= kFull; });
    const auto loaded = count([&](PortRef host) { return of(peer(host)).busy >= 0.25; });
    double all = 0;
    for (const auto& [port, sample] : samples_) all += waits(port) ? sample.waiting.value_or(0) : 0;
    return 2 * backed_up > 3 * taking_part || (loaded > taking_part && 2 * first_weight_ < all);
  }

 private:
  [[nodiscard]] PortSample of(PortRef port) const {
    return find_in(samples_, port).value_or(PortSample());
  }
  [[nodiscard]] bool waits(PortRef port) const { return of(port).waiting >= Congestion::kWaiting; }
  [[nodiscard]] bool may_be_in_use(PortRef port) const {
    return of(port).busy.value_or(1) >= kInUse;
  }
  /// Waiting may spread through a switch's port whose own wait counter tells nothing.
  [[nodiscard]] bool may_wait(PortRef port) const {
    return waits(port) || (is_switch(port) && !of(port).waiting && may_be_in_use(port));
  }
  [[nodiscard]] bool is_switch(PortRef port) const {
    return topology_.nodes[port.node].is_switch();
  }
  [[nodiscard]] PortRef peer(PortRef port) const {
    return topology_.port(port).peer.value_or(port);
  }

  [[nodiscard]] std::vector<PortRef> served_by(PortRef exit, std::vector<PortRef> receivers) const {
    std::erase_if(receivers,
                  [&](PortRef to) { return is_switch(exit) ? !leads_to_(exit, to) : to == exit; });
    return receivers;
  }

  [[nodiscard]] CongestionTree grow(PortRef root, Cause cause) const {
    CongestionTree tree{root,
                        is_degraded(topology_, root) ? Cause::degraded_link : cause,
                        {},
                        served_by(root, receivers_)};
    std::vector<std::pair<PortRef, std::vector<PortRef>>> reached{{root, tree.receivers}};
    std::set<PortRef> seen{root};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const auto [exit, receivers] = reached[next];
      for (const Port& entry : is_switch(exit) ? std::span(topology_.nodes[exit.node].ports)
                                               : std::span<const Port>()) {
        if (!entry.peer || !may_wait(*entry.peer) || seen.contains(*entry.peer)) continue;
        auto shared = served_by(*entry.peer, receivers);
        if (shared.empty()) continue;
        seen.insert(*entry.peer);
        tree.victims.push_back({*entry.peer, exit});
        reached.emplace_back(*entry.peer, std::move(shared));
      }
    }
    drop_unseen_ends(tree);
    return tree;
  }

  /// A port whose waiting is unknown stays in the tree only if a port behind it waits.
  void drop_unseen_ends(CongestionTree& tree) const {
    std::set<PortRef> waited_for;
    const auto counts = [&](PortRef port) { return waits(port) || waited_for.contains(port); };
    for (const auto& victim : std::views::reverse(tree.victims)) {
      if (counts(victim.port)) waited_for.insert(victim.waits_for);
    }
    std::erase_if(tree.victims, [&](const auto& victim) { return !counts(victim.port); });
  }

  /// The waiting in a tree that no earlier one explains.
  [[nodiscard]] double weight(const CongestionTree& tree) const {
    const auto fresh = [&](PortRef port) {
      return waits(port) && !explained_.contains(port) ? of(port).waiting.value_or(0) : 0;
    };
    double sum = fresh(tree.root);
    for (const auto& victim : tree.victims) sum += fresh(victim.port);
    return sum;
  }

  void take_best(std::vector<CongestionTree>& candidates) {
    constexpr std::size_t kMostTrees = 50;
    while (!candidates.empty() && trees_.size() < kMostTrees) {
      const auto best = std::ranges::max_element(candidates, {}, [&](const CongestionTree& tree) {
        return std::pair(weight(tree), of(tree.root).busy);
      });
      if (weight(*best) == 0) return;
      if (trees_.empty()) first_weight_ = weight(*best);
      explained_.insert(best->root);
      for (const auto& victim : best->victims) explained_.insert(victim.port);
      trees_.push_back(std::move(*best));
      candidates.erase(best);
    }
  }

  const Topology& topology_;
  const PortSamples& samples_;
  const LeadsTo& leads_to_;
  std::vector<PortRef> hosts_;
  std::vector<PortRef> receivers_;
  std::set<PortRef> explained_;
  std::vector<CongestionTree> trees_;
  double first_weight_ = 0;
};

}  // namespace

PortSample PortSample::between(const PortCounters& before, const PortCounters& now, double capacity,
                               double bytes_per_wait_tick) {
  const auto share = [&](std::uint64_t count, double bytes_each) {
    return std::min(static_cast<double>(count) * bytes_each / capacity, 1.0);
  };
  const PortCounters change = now.since(before);
  PortSample sample{std::nullopt, std::nullopt};
  if (change.xmit_bytes) sample.busy = share(*change.xmit_bytes, 1);

  // A counter that stuck during the watch has risen at least as far as its maximum. That can prove
  // that the port waits, and never that it does not.
  Count ticks = change.xmit_wait;
  if (now.wait_is_saturated && before.xmit_wait && *before.xmit_wait < kSaturatedWait) {
    const std::uint64_t least = kSaturatedWait - *before.xmit_wait;
    if (share(least, bytes_per_wait_tick) >= Congestion::kWaiting) ticks = least;
  }
  if (ticks) {
    sample.wait_ticks = *ticks;
    sample.waiting = share(*ticks, bytes_per_wait_tick);
  }
  return sample;
}

Congestion::Congestion(const Topology& topology, const PortSamples& samples,
                       const LeadsTo& leads_to) {
  TreeFinder finder(topology, samples, leads_to);
  trees = finder.find();
  is_evenly_loaded = finder.is_even(trees);
  if (is_evenly_loaded) {
    std::erase_if(trees,
                  [](const CongestionTree& tree) { return tree.cause != Cause::degraded_link; });
  }
  for (const auto& [port, sample] : samples) {
    const PortRef peer = topology.port(port).peer.value_or(port);
    if (is_degraded(topology, port) && (port < peer || !is_degraded(topology, peer))) {
      degraded.push_back(port);
    }
    if (!sample.waiting) unseen.push_back(port);
  }
}

Congestion::State Congestion::state() const {
  if (!trees.empty()) return State::congested;
  return unseen.empty() ? State::clear : State::unknown;
}

std::vector<PortRef> HotspotReport::senders_behind(const CongestionTree& tree, PortRef port) const {
  std::set<PortRef> behind{port};
  for (const auto& victim : tree.victims) {
    if (behind.contains(victim.waits_for)) behind.insert(victim.port);
  }
  std::vector<PortRef> senders;
  std::ranges::copy_if(behind, std::back_inserter(senders),
                       [&](PortRef each) { return !topology.nodes[each.node].is_switch(); });
  std::ranges::stable_sort(senders, std::greater(), [&](PortRef sender) { return gbps(sender); });
  return senders;
}

}  // namespace ibccsweep
