#pragma once

#include <set>

#include "results/hotspots/seen_flows.hpp"

namespace ibccsweep {

/// One hotspot, from the first reading that shows it to the last.
struct Episode {
  struct Root {
    PortRef port;
    CongestionTree::Cause cause = CongestionTree::Cause::overload;
    PortSample sample;                ///< of its busiest reading
    std::optional<PortRef> receiver;  ///< as in CongestionTree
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

  /// For each adapter, among how many hotspots its waiting is shared, and whether those are its
  /// job's.
  using Claims = std::map<PortRef, std::pair<double, bool>>;

  /// Books one more reading, but leaves the times to the caller.
  void add(Hotspot hotspot, const RoutedFabric& fabric, const FabricReading& reading,
           const Claims& claims);

  /// The roots but for those that one stray reading gave, the weightiest first.
  [[nodiscard]] std::vector<Root> main_roots() const;
  [[nodiscard]] std::vector<Ranked> ranked_jobs() const;
};

/// Puts the causes first, by the waiting that they caused, and the others by what they suffered.
void sort_by_waiting(std::vector<Episode::Ranked>& ranking);

}  // namespace ibccsweep
