#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/text.hpp"

// Setting one watch beside another.
namespace ibccsweep {

/// What a host did in a watch, or all jobs of one user and name, since a job's id never comes back.
struct Activity {
  std::string name;
  std::string user;
  double sending_ports = 0;  ///< the mean number of its adapter ports that were sending
  double gbps = 0;           ///< the mean rate of a port while it was sending
  double held = 0;           ///< the share of that time in which it was held up
  bool is_cause = false;
};

/// All of a watch that a later one is compared with.
struct WatchSummary {
  double seconds = 0;
  double congested_share = 0;  ///< of the time
  double held_ports = 0;       ///< the mean number of adapter ports that hotspots held up
  bool is_unknown = false;     ///< whether its state was
  std::vector<Activity> jobs;
  std::vector<Activity> hosts;
};

struct WatchChange {
  /// The same job in both watches, or hosts that have fared alike.
  struct Row {
    Activity before;
    Activity after;

    [[nodiscard]] double speed() const { return after.gbps / before.gbps; }
  };

  /// Loads are alike from this similarity on. It leaves room for jobs that come and go.
  static constexpr double kAlike = 0.7;

  WatchChange(WatchSummary earlier, WatchSummary later);

  WatchSummary before;
  WatchSummary after;
  bool is_by_job = false;  ///< Unless both watches know of jobs, they are compared host by host.
  /// The share of the sending that the two have in common, from 0 to 1.
  double similarity = 0;
  Strings absent_causes;  ///< These caused congestion before, and now send less than half as much
                          ///< of their own accord.
  std::vector<Row>
      rows;  ///< those that were held up or changed their rate, the greatest gain first

  [[nodiscard]] bool is_load_alike() const { return similarity >= kAlike && absent_causes.empty(); }
};

}  // namespace ibccsweep
