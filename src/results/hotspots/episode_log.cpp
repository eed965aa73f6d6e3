#include "results/hotspots/episode_log.hpp"

#include <algorithm>

#include "results/hotspots/routed_fabric.hpp"

namespace ibccsweep {
namespace {

bool is_caused(const Episode& episode) {
  return std::ranges::any_of(episode.jobs, [](const auto& job) { return job.second.is_cause(); });
}

/// Whether an episode has its causes, and a hotspot has only others.
bool has_other_causes(const Episode& episode, const Hotspot& hotspot, const JobMap& jobs) {
  const auto is_known = [&](const auto& cause) {
    const auto known = episode.jobs.find(jobs.name(cause.first));
    return known != episode.jobs.end() && known->second.caused + known->second.own > 0;
  };
  return !hotspot.blame.causes.empty() && std::ranges::none_of(hotspot.blame.causes, is_known) &&
         is_caused(episode);
}

bool shares_a_root(const Episode& episode, const Hotspot& hotspot) {
  return !episode.roots.empty() &&
         std::ranges::any_of(episode.main_roots(), [&](const Episode::Root& root) {
           return std::ranges::find(hotspot.trees, root.port, &CongestionTree::root) !=
                  hotspot.trees.end();
         });
}

/// Those of the running jobs that have caused an episode so far, in equal shares.
Blame blame_so_far(const Episode& episode, const JobMap& jobs) {
  Blame blame;
  for (std::size_t job = JobMap::kNoJob + 1; job < jobs.size(); ++job) {
    const auto known = episode.jobs.find(jobs.name(job));
    if (known != episode.jobs.end() && known->second.is_cause()) blame.causes[job] = 1;
  }
  for (auto& [job, share] : blame.causes) share /= static_cast<double>(blame.causes.size());
  return blame;
}

std::size_t ports_in_detail(const Episode& episode) {
  std::size_t count = 0;
  for (const CongestionTree& tree : episode.trees) count += 1 + tree.victims.size();
  for (const SeenFlows& flows : episode.flows) count += flows.from.size() + flows.to.size();
  return count;
}

}  // namespace

void EpisodeLog::Open::extend(const FabricReading& reading, const Hotspot& hotspot) {
  constexpr double kSliver = 0.25;
  const double before = std::exchange(held, hotspot.held_adapters(reading));
  if (++readings == 2 && before < kSliver * held) episode.start = seen_until;
  episode.end = held < kSliver * before ? seen_until : reading.end;
  seen_until = reading.end;
  was_certain = hotspot.is_certain();
  senders = hotspot.ends.senders;
}

bool EpisodeLog::Open::outlasts(const FabricReading& reading) {
  const auto unseen =
      std::ranges::count_if(senders, [&](PortRef host) { return !reading.ports.at(host).waiting; });
  if (2 * unseen <= std::ssize(senders)) return false;
  // A wait counter of 32 bits sticks within seconds, while the data counters go on.
  constexpr double kStillLoaded = 0.8;
  const Episode::Root root = episode.main_roots().front();
  if (root.sample.gbps > 0 && reading.ports.at(root.port).gbps >= kStillLoaded * root.sample.gbps) {
    episode.end = seen_until = reading.end;
  }
  return seen_until >= reading.start;
}

// A reading with only the edge of a burst has a mix of two kinds of traffic, in which the burst's
// root need not stand out. It may then show no cause, or a wrong one, and its neighbour knows
// better.

bool EpisodeLog::Open::was_edge_of(const Hotspot& hotspot, const FabricReading& reading) const {
  return readings == 1 && !was_certain && !hotspot.blame.causes.empty() &&
         (!is_caused(episode) || 2 * held < hotspot.held_adapters(reading));
}

bool EpisodeLog::Open::has_as_edge(const Hotspot& hotspot, const FabricReading& reading) const {
  return showed_cause && !hotspot.is_certain() &&
         (hotspot.blame.causes.empty() || 2 * hotspot.held_adapters(reading) < held);
}

void EpisodeLog::Open::take(Hotspot hotspot, const FabricReading& reading) {
  if (latest) {
    if (!hotspot.is_certain() && has_other_causes(episode, hotspot, *reading.jobs)) {
      hotspot.blame = {};
    }
    latest->add(std::move(hotspot));
    return;
  }
  if (was_edge_of(hotspot, reading) &&
      (!is_caused(episode) || has_other_causes(episode, hotspot, *reading.jobs))) {
    episode.jobs.clear();
    episode.roots.clear();
  }
  if (has_other_causes(episode, hotspot, *reading.jobs)) hotspot.blame = {};
  latest = std::move(hotspot);
}

void EpisodeLog::assign(const FabricReading& reading, std::vector<Hotspot> hotspots) {
  const auto give = [&](const auto& fits) {
    std::erase_if(hotspots, [&](Hotspot& hotspot) {
      const auto open =
          std::ranges::find_if(open_, [&](const Open& each) { return fits(each, hotspot); });
      if (open != open_.end()) open->take(std::move(hotspot), reading);
      return open != open_.end();
    });
  };
  const auto fits_causes = [&](const Open& open, const Hotspot& hotspot) {
    return !has_other_causes(open.episode, hotspot, *reading.jobs);
  };
  give([&](const Open& open, const Hotspot& hotspot) {
    return shares_a_root(open.episode, hotspot) && fits_causes(open, hotspot);
  });
  // The root has moved if the same senders are held up, and the old root holds up nobody. But a
  // job's burst is not one episode with congestion before or after it that no job causes.
  give([&](const Open& open, const Hotspot& hotspot) {
    return !open.latest && mostly_overlap(open.senders, hotspot.ends.senders) &&
           fits_causes(open, hotspot) && is_caused(open.episode) != hotspot.blame.causes.empty();
  });
  give([&](const Open& open, const Hotspot& hotspot) {
    return mostly_overlap(open.senders, hotspot.ends.senders) &&
           (open.has_as_edge(hotspot, reading) ||
            (!open.latest && open.was_edge_of(hotspot, reading)));
  });
  for (Hotspot& hotspot : hotspots) open_.push_back({{reading.start}, std::move(hotspot)});

  for (Open& open : open_) {
    if (!open.latest) continue;
    open.showed_cause = !open.latest->blame.causes.empty();
    if (!open.showed_cause && is_caused(open.episode)) {
      open.latest->blame = blame_so_far(open.episode, *reading.jobs);
    }
  }
}

void EpisodeLog::add(const RoutedFabric& fabric, const FabricReading& reading,
                     std::vector<Hotspot> hotspots) {
  assign(reading, std::move(hotspots));
  ended_.clear();
  std::erase_if(open_, [&](Open& open) {
    if (open.latest || open.outlasts(reading)) return false;
    ended_.push_back(open.episode);
    close(std::move(open.episode));
    return true;
  });

  // An adapter that is behind several hotspots waits for its own job's, or else for all alike.
  Episode::Claims claims;
  for (const Open& open : open_) {
    if (!open.latest) continue;
    for (const PortRef host : open.latest->ends.senders) {
      auto& [count, has_own] = claims[host];
      const bool is_own = open.latest->is_caused_by(reading.jobs->at(host));
      if (is_own && !std::exchange(has_own, true)) count = 0;
      if (is_own == has_own) ++count;
    }
  }

  begun_.clear();
  for (Open& open : open_) {
    if (!open.latest) continue;
    Hotspot hotspot = *std::exchange(open.latest, std::nullopt);
    if (open.readings == 0) begun_.push_back(&open.episode);
    open.extend(reading, hotspot);
    open.episode.add(std::move(hotspot), fabric, reading, claims);
  }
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

std::vector<Episode> EpisodeLog::going_on() const {
  std::vector<Episode> all;
  for (const Open& open : open_) all.push_back(open.episode);
  return all;
}

std::vector<Episode> EpisodeLog::episodes() const {
  std::vector<Episode> all = going_on();
  all.insert(all.begin(), closed_.begin(), closed_.end());
  std::ranges::stable_sort(all, {}, &Episode::start);
  return all;
}

}  // namespace ibccsweep
