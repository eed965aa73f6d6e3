#pragma once

#include "campaign/campaign.hpp"

namespace ibccsweep {

/// The `workloads` of a campaign, or of a file that has only that key.
struct TrafficFile {
  /// Those that have flows. A key that the campaign sweeps has its first value.
  std::vector<Workload> workloads;
  Strings commands;  ///< the names of the others

  /// Hosts are looked for in the topology of `site`. Throws InputError, with file and line.
  static TrafficFile load(const Path& file, const Site& site);

  /// The storage servers of the campaign's own site. There are none if that file is missing, since
  /// the traffic can do without it.
  static Strings storage_of(const Path& file);
};

}  // namespace ibccsweep
