#pragma once

#include <span>

#include "results/hotspots/port_table.hpp"
#include "support/source_file.hpp"
#include "topology/host_index.hpp"

namespace ibccsweep {

/// Any user may choose a job's name, so each field has been through `printable`.
struct JobName {
  std::string id;
  std::string user;
  std::string name;

  auto operator<=>(const JobName&) const = default;
};

struct RunningJob {
  JobName name;
  std::string hostlist;

  /// Reads `id|user|name|hostlist`, where only the name may hold a `|`. Throws InputError.
  static RunningJob parse(std::string_view text);

  auto operator<=>(const RunningJob&) const = default;
};

/// Reads a line for each job. Throws InputError, with the line.
std::vector<RunningJob> read_job_list(const Source& source);

/// Which jobs run on which adapter ports.
class JobMap {
 public:
  /// Jobs are numbered from 1. This number stands for all hosts in no job, such as storage servers.
  static constexpr std::size_t kNoJob = 0;

  JobMap() = default;
  /// A job has all ports of its hosts, and may be listed more than once.
  JobMap(std::span<const RunningJob> jobs, const HostIndex& hosts);

  /// Counts kNoJob too.
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] const JobName& name(std::size_t job) const { return names_[job]; }
  /// The result is never empty.
  [[nodiscard]] std::span<const std::size_t> at(PortRef port) const;
  /// These hosts have jobs, but no port on the fabric.
  [[nodiscard]] const Strings& unknown_hosts() const { return unknown_hosts_; }

 private:
  std::vector<JobName> names_{1};
  PortTable<std::vector<std::size_t>> by_port_;
  Strings unknown_hosts_;
};

}  // namespace ibccsweep
