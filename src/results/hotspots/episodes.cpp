#include "results/hotspots/episodes.hpp"

#include <algorithm>

#include "results/hotspots/routed_fabric.hpp"

namespace ibccsweep {
namespace {

using WaitingByJob = std::map<std::size_t, Episode::Waiting>;

/// Whether an episode has its causes, and a hotspot has only others.
bool has_other_causes(const Episode& episode, const Hotspot& hotspot, const JobMap& jobs) {
  const auto is_known = [&](const auto& cause) {
    const auto known = episode.jobs.find(jobs.name(cause.first));
    return known != episode.jobs.end() && known->second.caused + known->second.own > 0;
  };
  return !hotspot.blame.causes.empty() && std::ranges::none_of(hotspot.blame.causes, is_known) &&
         std::ranges::any_of(episode.jobs, [](const auto& job) { return job.second.is_cause(); });
}

bool shares_a_root(const Episode& episode, const Hotspot& hotspot) {
  return std::ranges::any_of(hotspot.trees, [&](const CongestionTree& tree) {
    return std::ranges::find(episode.roots, tree.root, &Episode::Root::port) != episode.roots.end();
  });
}

bool is_cause_at(const Hotspot& hotspot, std::span<const std::size_t> jobs) {
  return std::ranges::any_of(jobs,
                             [&](std::size_t job) { return hotspot.blame.causes.contains(job); });
}

/// Books the seconds for which a hotspot has held up one adapter, which runs `jobs`.
void book(const Hotspot& hotspot, std::span<const std::size_t> jobs, double seconds,
          WaitingByJob& waiting) {
  const Blame& blame = hotspot.blame;
  // Where a cause shares a host, nothing shows that the other jobs there wanted to send.
  const bool is_own = is_cause_at(hotspot, jobs);
  for (const std::size_t job : jobs) {
    if (blame.causes.contains(job)) {
      waiting[job].own += seconds;
    } else if (contains(blame.suspects, job)) {
      waiting[job].undecided += seconds;
    } else if (!is_own) {
      waiting[job].suffered += seconds;
    }
  }
  for (const auto& [job, share] : blame.causes) waiting[job].caused += is_own ? 0 : share * seconds;
}

void add_roots(Episode& episode, const Hotspot& hotspot, double weight) {
  for (const CongestionTree& tree : hotspot.trees) {
    auto root = std::ranges::find(episode.roots, tree.root, &Episode::Root::port);
    if (root == episode.roots.end())
      root = episode.roots.insert(root, {tree.root, tree.cause, tree.sample});
    if (std::pair(tree.cause, root->sample.gbps) < std::pair(root->cause, tree.sample.gbps)) {
      *root = {tree.root, tree.cause, tree.sample, root->weight};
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

std::size_t ports_in_detail(const Episode& episode) {
  std::size_t count = 0;
  for (const CongestionTree& tree : episode.trees) count += 1 + tree.victims.size();
  for (const SeenFlows& flows : episode.flows) count += flows.from.size() + flows.to.size();
  return count;
}

}  // namespace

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

void EpisodeLog::assign(const FabricReading& reading, std::vector<Hotspot> hotspots) {
  const auto give = [&](const auto& fits) {
    std::erase_if(hotspots, [&](Hotspot& hotspot) {
      const auto open = std::ranges::find_if(open_, [&](const Open& each) {
        return fits(each, hotspot) && !has_other_causes(each.episode, hotspot, *reading.jobs);
      });
      if (open == open_.end()) return false;
      if (open->latest) {
        open->latest->add(std::move(hotspot));
      } else {
        open->latest = std::move(hotspot);
      }
      return true;
    });
  };
  give([](const Open& open, const Hotspot& hotspot) {
    return shares_a_root(open.episode, hotspot);
  });
  // The root has moved if the same senders are held up, and the old root holds up nobody.
  give([](const Open& open, const Hotspot& hotspot) {
    return !open.latest && mostly_overlap(open.senders, hotspot.ends.senders);
  });
  for (Hotspot& hotspot : hotspots) open_.push_back({{reading.start}, {}, std::move(hotspot)});
}

std::map<std::size_t, Episode::Waiting> EpisodeLog::add(const RoutedFabric& fabric,
                                                        const FabricReading& reading,
                                                        std::vector<Hotspot> hotspots) {
  assign(reading, std::move(hotspots));
  ended_.clear();
  std::erase_if(open_, [&](Open& open) {
    // A reading whose counters were reset or unreadable does not end an episode.
    const auto unseen = std::ranges::count_if(
        open.senders, [&](PortRef host) { return !reading.ports.at(host).waiting; });
    const bool is_spoiled =
        2 * unseen > std::ssize(open.senders) && open.episode.end == reading.start;
    if (open.latest || is_spoiled) return false;
    ended_.push_back(open.episode);
    close(std::move(open.episode));
    return true;
  });

  // An adapter that is behind several hotspots waits for its own job's, or else for all alike.
  std::map<PortRef, std::pair<double, bool>> claims;
  for (const Open& open : open_) {
    if (!open.latest) continue;
    for (const PortRef host : open.latest->ends.senders) {
      auto& [count, has_own] = claims[host];
      const bool is_own = is_cause_at(*open.latest, reading.jobs->at(host));
      if (is_own && !std::exchange(has_own, true)) count = 0;
      if (is_own == has_own) ++count;
    }
  }

  WaitingByJob all;
  begun_.clear();
  for (Open& open : open_) {
    if (!open.latest) continue;
    Episode& episode = open.episode;
    Hotspot hotspot = *std::exchange(open.latest, std::nullopt);
    if (episode.roots.empty()) begun_.push_back(&episode);
    WaitingByJob by_job;
    // A root that holds up no adapter that we can see must still outweigh none at all.
    double waiting = PortSample::kWaiting * PortSample::kWaiting * reading.seconds();
    for (const PortRef host : hotspot.ends.senders) {
      const auto [count, has_own] = claims.at(host);
      if (has_own && !is_cause_at(hotspot, reading.jobs->at(host))) continue;
      const double seconds = reading.ports.at(host).held() * reading.seconds() / count;
      book(hotspot, reading.jobs->at(host), seconds, by_job);
      waiting += seconds;
      if (reading.ports.at(host).is_slowed) episode.slowed.insert(host);
    }
    by_job.erase(JobMap::kNoJob);
    for (const auto& [job, part] : by_job) {
      episode.jobs[reading.jobs->name(job)] += part;
      all[job] += part;
    }
    episode.end = reading.end;
    episode.waiting += waiting;
    add_roots(episode, hotspot, waiting);
    open.senders = hotspot.ends.senders;
    std::vector<PortRef> senders;
    std::ranges::set_union(episode.senders, open.senders, std::back_inserter(senders));
    episode.senders = std::move(senders);
    // Only a clearly worse reading is worth a new guess at the flows.
    if (waiting > 1.05 * episode.worst_waiting * reading.seconds()) {
      episode.worst_waiting = waiting / reading.seconds();
      episode.flows = guess_flows(fabric, reading, hotspot);
      episode.trees = without_repeats(std::move(hotspot.trees));
    }
  }
  return all;
}

void EpisodeLog::close(Episode episode) {
  const auto place =
      std::ranges::upper_bound(closed_, episode.waiting, std::greater(), &Episode::waiting);
  closed_.insert(place, std::move(episode));
  if (closed_.size() > kMostEpisodes) {
    closed_.pop_back();
    ++dropped_;
  }
  for (std::size_t ports = 0; Episode & each : closed_) {
    if (ports > kMostTreePorts) {
      each.trees = std::vector<CongestionTree>();
      each.flows = std::vector<SeenFlows>();
    }
    ports += ports_in_detail(each);
  }
}

std::vector<Episode> EpisodeLog::episodes() const {
  std::vector<Episode> all = closed_;
  for (const Open& open : open_) all.push_back(open.episode);
  std::ranges::stable_sort(all, {}, &Episode::start);
  return all;
}

}  // namespace ibccsweep
