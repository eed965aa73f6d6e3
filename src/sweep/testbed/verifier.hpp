#pragma once

#include "results/index/trial.hpp"
#include "support/process/job_registry.hpp"

namespace ibccsweep {

/// Runs the site's `verify` command, if it has one, in the trial's directory.
class Verifier {
 public:
  /// `attachment` leads the command to the fabric.
  Verifier(const Campaign& campaign, Path results, EnvironmentChanges attachment, JobRegistry& jobs)
      : campaign_(campaign),
        results_(std::move(results)),
        attachment_(std::move(attachment)),
        jobs_(jobs) {}

  /// Tries until it succeeds, since ports may still be taking their settings. Throws Error.
  void await(const Trial& trial) const;
  /// Tries once. Throws Error.
  void check(const Trial& trial) const;

 private:
  const Campaign& campaign_;
  Path results_;
  EnvironmentChanges attachment_;
  JobRegistry& jobs_;
};

}  // namespace ibccsweep
