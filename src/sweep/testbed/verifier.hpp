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
           const MadPort& port, const PortRoles& roles, JobRegistry& jobs)
      : campaign_(campaign),
        results_(std::move(results)),
        attachment_(std::move(attachment)),
        port_(port),
        roles_(roles),
        jobs_(jobs) {}

  /// Repeats the check until it succeeds, since ports may still be taking their settings. Throws
  /// Error.
  void await(const Trial& trial, std::optional<ExpectedState> expected);
  /// Checks the settings once. Throws Error.
  void check(const Trial& trial) const;

  /// False if the settings have gaps that no read-back closes, and the site has no check of its
  /// own.
  [[nodiscard]] bool is_conclusive() const {
    return !expected_ || expected_->is_conclusive() || !campaign_.site_templates.verify.empty();
  }

 private:
  [[nodiscard]] Captured run(Strings arguments, const Path& directory,
                             const std::string& log_name) const;
  /// Has ibdiagnet, or the command in its place, write its file. Keeps only the CC sections of
  /// that.
  [[nodiscard]] Source take_dump(const Path& directory) const;
  void compare_with_dump(const Path& directory) const;

  const Campaign& campaign_;
  Path results_;
  EnvironmentChanges attachment_;
  const MadPort& port_;
  const PortRoles& roles_;
  JobRegistry& jobs_;
  std::optional<ExpectedState> expected_;
};

}  // namespace ibccsweep
