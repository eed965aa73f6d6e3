#pragma once

#include <set>

#include "results/hotspots/seen_flows.hpp"

namespace ibccsweep {

/// One hotspot, from the first reading that shows it to the last.
struct Episode {
  struct Root {
    PortRef port;
    CongestionTree::Cause cause = CongestionTree::Cause::overload;
    PortSample sample;  ///< of its busiest reading
    double weight = 0;  ///< the seconds in which it was a root, each by the hosts held up
  };
  /// Seconds for which adapters were held up, summed over the adapters.
  struct Waiting {
    double caused = 0;     ///< that of other hosts, by this job
    double own = 0;        ///< that of this job, by itself
    double suffered = 0;   ///< that of this job, by others
    double undecided = 0;  ///< that of this job, where it may have been the cause or a victim

    Waiting& operator+=(const Waiting& other);
    [[nodiscard]] bool is_cause() const { return caused + own > suffered + undecided; }
    [[nodiscard]] bool is_victim() const { return !is_cause() && suffered > undecided; }
    [[nodiscard]] double sum() const { return caused + own + suffered + undecided; }
  };

  /// A job, or all jobs of a user, whose id and name are then empty.
  struct Ranked {
    JobName job;
    Waiting waiting;
  };

  Seconds start{0};
  Seconds end{0};
  double waiting = 0;  ///< as in Waiting
  std::vector<Root> roots;
  std::map<JobName, Waiting> jobs;
  std::vector<PortRef> senders;  ///< those that were held up, sorted
  std::set<PortRef> slowed;      ///< those of them that CC slowed

  // These are of the worst reading. Only the worst episodes keep them.
  double worst_waiting = 0;  ///< for each second
  std::vector<CongestionTree> trees;
  std::vector<SeenFlows> flows;

  /// The roots but for those that one stray reading gave, the weightiest first.
  [[nodiscard]] std::vector<Root> main_roots() const;
  [[nodiscard]] std::vector<Ranked> ranked_jobs() const;
};

/// Puts the causes first, by the waiting that they caused, and the others by what they suffered.
void sort_by_waiting(std::vector<Episode::Ranked>& ranking);

/// Joins the hotspots of successive readings into episodes.
class EpisodeLog {
 public:
  /// Beyond this many, the mildest episode is only counted.
  static constexpr std::size_t kMostEpisodes = 1000;
  /// Beyond this many ports in all trees and flows, the mildest episodes lose theirs.
  static constexpr std::size_t kMostTreePorts = 200'000;

  /// Returns the waiting in this reading, by job.
  std::map<std::size_t, Episode::Waiting> add(const RoutedFabric& fabric,
                                              const FabricReading& reading,
                                              std::vector<Hotspot> hotspots);

  /// In the order of their starts, with those that still go on.
  [[nodiscard]] std::vector<Episode> episodes() const;
  /// The episodes that the last reading has begun or ended.
  [[nodiscard]] std::span<const Episode* const> begun() const { return begun_; }
  [[nodiscard]] std::span<const Episode> ended() const { return ended_; }
  [[nodiscard]] std::size_t dropped() const { return dropped_; }

 private:
  /// An episode that may go on.
  struct Open {
    Episode episode;
    std::vector<PortRef> senders;  ///< in its last reading
    std::optional<Hotspot> latest;
  };

  void assign(const FabricReading& reading, std::vector<Hotspot> hotspots);
  void close(Episode episode);

  std::vector<Open> open_;
  std::vector<Episode> closed_;
  std::vector<const Episode*> begun_;
  std::vector<Episode> ended_;
  std::size_t dropped_ = 0;
};

}  // namespace ibccsweep
