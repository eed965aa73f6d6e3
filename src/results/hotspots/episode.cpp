#include "results/hotspots/episode.hpp"

#include <algorithm>

namespace ibccsweep {
namespace {

using WaitingByJob = std::map<std::size_t, Episode::Waiting>;

/// Books the seconds for which a hotspot has held up one adapter, which runs `jobs`.
void book(const Hotspot& hotspot, std::span<const std::size_t> jobs, double seconds,
          WaitingByJob& waiting) {
  const Blame& blame = hotspot.blame;
  // Where a cause shares a host, nothing shows that the other jobs there wanted to send.
  const bool is_own = hotspot.is_caused_by(jobs);
  for (const std::size_t job : jobs) {
    if (blame.causes.contains(job)) {
      waiting[job].own += seconds;
    } else if (contains(blame.suspects, job)) {
      waiting[job].undecided += seconds;
    } else if (!is_own) {
      waiting[job].suffered += seconds;
    }
  }
  if (is_own) return;
  const bool is_own_server = hotspot.sends_for_a_cause(jobs);
  for (const auto& [job, share] : blame.causes) {
    (is_own_server ? waiting[job].own : waiting[job].caused) += share * seconds;
  }
}

void add_roots(Episode& episode, const Hotspot& hotspot, double weight) {
  for (const CongestionTree& tree : hotspot.trees) {
    auto root = std::ranges::find(episode.roots, tree.root, &Episode::Root::port);
    if (root == episode.roots.end()) {
      root = episode.roots.insert(root, {tree.root, tree.cause, tree.sample, tree.receiver});
    }
    if (std::pair(tree.cause, root->sample.gbps) < std::pair(root->cause, tree.sample.gbps)) {
      *root = {tree.root, tree.cause, tree.sample, tree.receiver, root->weight};
    }
    root->weight += weight;
  }
}

/// Each port stays in the first tree that has it, unless a later one needs it to reach its own.
std::vector<CongestionTree> without_repeats(std::vector<CongestionTree> trees) {
  std::set<PortRef> shown;
  for (CongestionTree& tree : trees) {
    tree.keep_victims([&](const auto& victim) { return shown.insert(victim.port).second; });
    tree.ends = {};
  }
  return trees;
}

}  // namespace

void Episode::add(Hotspot hotspot, const RoutedFabric& fabric, const FabricReading& reading,
                  const Claims& claims) {
  // A root that holds up no adapter that we can see must still outweigh none, and have its cause.
  double sum = PortSample::kWaiting * PortSample::kWaiting * reading.seconds();
  WaitingByJob by_job;
  for (const auto& [job, share] : hotspot.blame.causes) by_job[job].own = share * sum;
  for (const PortRef host : hotspot.ends.senders) {
    const auto [count, has_own] = claims.at(host);
    if (has_own && !hotspot.is_caused_by(reading.jobs->at(host))) continue;
    const double seconds = reading.ports.at(host).held() * reading.seconds() / count;
    book(hotspot, reading.jobs->at(host), seconds, by_job);
    sum += seconds;
    if (reading.ports.at(host).is_slowed) slowed.insert(host);
  }
  by_job.erase(JobMap::kNoJob);
  for (const auto& [job, part] : by_job) jobs[reading.jobs->name(job)] += part;
  waiting += sum;
  add_roots(*this, hotspot, sum);
  unite(senders, hotspot.ends.senders);
  // Only a clearly worse reading is worth a new guess at the flows.
  if (sum > 1.05 * worst_waiting * reading.seconds()) {
    worst_waiting = sum / reading.seconds();
    flows = guess_flows(fabric, reading, hotspot);
    trees = without_repeats(std::move(hotspot.trees));
  }
}

Episode::Waiting& Episode::Waiting::operator+=(const Waiting& other) {
  caused += other.caused;
  own += other.own;
  suffered += other.suffered;
  undecided += other.undecided;
  return *this;
}

std::vector<Episode::Root> Episode::main_roots() const {
  // A reading that holds only the edge of a burst can give other roots, which then weigh little.
  constexpr double kOfWeightiest = 0.2;
  const auto is_traced = [](const Root& root) {
    return root.cause < CongestionTree::Cause::marking;
  };
  std::vector<Root> main = roots;
  std::ranges::stable_sort(main, std::greater(), [&](const Root& root) {
    return std::pair(is_traced(root), root.weight);
  });
  const Root first = main.at(0);
  std::erase_if(main, [&](const Root& root) {
    return root.weight < kOfWeightiest * first.weight || is_traced(root) != is_traced(first);
  });
  return main;
}

void sort_by_waiting(std::vector<Episode::Ranked>& ranking) {
  std::ranges::stable_sort(ranking, std::greater(), [](const Episode::Ranked& each) {
    const Episode::Waiting& waiting = each.waiting;
    return waiting.is_cause() ? std::tuple(true, waiting.caused, waiting.own)
                              : std::tuple(false, waiting.suffered, waiting.undecided);
  });
}

std::vector<Episode::Ranked> Episode::ranked_jobs() const {
  std::vector<Ranked> ranking;
  for (const auto& [job, its_waiting] : jobs) ranking.push_back({job, its_waiting});
  sort_by_waiting(ranking);
  return ranking;
}

}  // namespace ibccsweep
