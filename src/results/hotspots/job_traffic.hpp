#pragma once

#include <map>

#include "results/hotspots/reading.hpp"

namespace ibccsweep {

/// Adds to a sorted list the ports of another that it lacks.
void unite(std::vector<PortRef>& ports, const std::vector<PortRef>& more);

/// Some links, and the hosts that may be at the two ends of the traffic that crosses them.
struct Bottleneck {
  double gbps = 0;
  /// Both lists are sorted. If no sender is held up, the list is empty, and any host may be one.
  std::vector<PortRef> senders;
  std::vector<PortRef> receivers;

  [[nodiscard]] Bottleneck with_any_sender() const { return {gbps, {}, receivers}; }
  /// Makes this the bottleneck of both.
  void add(const Bottleneck& other);
};

/// The most that one job can have sent through a bottleneck.
struct Supply {
  double gbps = 0;
  bool is_io = false;      ///< whether most of that goes to or comes from hosts outside the job
  bool is_read = false;    ///< whether most of it comes from them
  double sender_gbps = 0;  ///< the mean rate of the job's senders behind the bottleneck
};

/// Counters do not tell who sends to whom. But a job's hosts send to each other or to hosts outside
/// it, so what they send beyond what they receive has left the job. That sets bounds.
class JobTraffic {
 public:
  /// Both must outlive it.
  JobTraffic(const Topology& topology, const FabricReading& reading);

  [[nodiscard]] double sent(PortRef host) const { return reading_.ports.at(host).gbps; }
  [[nodiscard]] double received(PortRef host) const { return sent(peer_of(topology_, host)); }

  /// By job. Traffic among hosts that are in no job is under JobMap::kNoJob.
  [[nodiscard]] std::map<std::size_t, Supply> supplies(const Bottleneck& bottleneck) const;

  /// The sum of those rates.
  [[nodiscard]] double whole_supply(const Bottleneck& bottleneck) const;
  /// Whether that sum is at least half of what the bottleneck carries.
  [[nodiscard]] bool explains(const Bottleneck& bottleneck) const {
    return 2 * whole_supply(bottleneck) >= bottleneck.gbps;
  }

  /// Whether it carries the traffic of several senders, or traffic to or from storage.
  [[nodiscard]] bool takes_from_many(const Bottleneck& bottleneck) const;

  /// Whether it takes from many hosts of one job, if those that are not held up count too. The
  /// rounds of a gather can fit into the switches' buffers, so that few of its senders wait.
  [[nodiscard]] bool gathers(const Bottleneck& bottleneck) const;

  /// The jobs whose senders send a good part of what a bottleneck carries. A job that reads as much
  /// as it writes seems to keep to itself, and then `supplies` explains too little.
  [[nodiscard]] std::vector<std::size_t> main_senders(const Bottleneck& bottleneck) const;

  /// Whether several senders are held up for most of the time, while one host that is full or sends
  /// little takes in far more than each of them sends. No even load does that.
  [[nodiscard]] bool is_funnel(const Bottleneck& bottleneck) const;

  /// Whether these hosts together receive a good part of what they send, as in a collective.
  [[nodiscard]] bool exchange_data(std::span<const PortRef> hosts) const;

 private:
  const Topology& topology_;
  const FabricReading& reading_;
  std::vector<PortRef> sending_;
  std::vector<double> surplus_;  ///< by job: what it sends beyond what it receives
  double between_jobs_ = 0;      ///< what jobs receive, and no host outside them can have sent
  double among_others_ = 0;      ///< what hosts in no job send, and no job can have received
};

/// Whose traffic fills a bottleneck.
struct Blame {
  /// Jobs may merely share a link between switches, so there it takes more proof. But to storage
  /// traffic, a funnel is as good as its receiver's own link.
  enum class Link : std::uint8_t { last_hop, funnel, between_switches };

  std::map<std::size_t, double> causes;  ///< by job: its share of the blame
  std::vector<std::size_t> suspects;     ///< Any of these may be the cause; it cannot be told.
  bool is_by_reads = false;  ///< If so, the servers that are held up send a cause's own data.

  /// A job is a cause only if the bottleneck carries much more than all others can have sent.
  static Blame of(const std::map<std::size_t, Supply>& supplies, double gbps, Link link);
};

}  // namespace ibccsweep
