#pragma once

#include "results/index/trial.hpp"
#include "support/process/job.hpp"
#include "support/process/job_registry.hpp"
#include "sweep/checks/port_roles.hpp"

namespace ibccsweep {

/// Checks a trial's settings by the site's own programs, which run in the trial's directory: its
/// `verify` command, and ibdiagnet if the site reads back by that.
class Verifier {
 public:
  /// `attachment` leads the programs to the fabric.
  Verifier(const Campaign& campaign, Path results, EnvironmentChanges attachment,
           const PortRoles& roles, JobRegistry& jobs)
      : campaign_(campaign),
        results_(std::move(results)),
        attachment_(std::move(attachment)),
        roles_(roles),
        jobs_(jobs) {}

  /// Tries until it succeeds, since ports may still be taking their settings. Throws Error.
  void await(const Trial& trial, std::optional<ExpectedState> expected);
  /// Tries once more. Throws Error.
  void check(const Trial& trial) const;

 private:
  [[nodiscard]] Captured run(Strings arguments, const Path& directory,
                             const std::string& log_name) const;
  void compare_with_dump(const Path& directory) const;

  const Campaign& campaign_;
  Path results_;
  EnvironmentChanges attachment_;
  const PortRoles& roles_;
  JobRegistry& jobs_;
  std::optional<ExpectedState> expected_;
};

}  // namespace ibccsweep
