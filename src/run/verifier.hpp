#pragma once

#include "index/trial.hpp"
#include "process/ledger.hpp"

namespace ibccsweep {

/// Runs the site's `verify` command, if it has one, in the trial's directory.
class Verifier {
 public:
  /// `attachment` leads the command to the fabric.
  Verifier(const Campaign& campaign, Path results, EnvironmentChanges attachment, Ledger& ledger)
      : campaign_(campaign),
        results_(std::move(results)),
        attachment_(std::move(attachment)),
        ledger_(ledger) {}

  /// Tries until it succeeds, since ports may still be taking their settings. Throws Error.
  void await(const Trial& trial) const;
  /// Tries once. Throws Error.
  void check(const Trial& trial) const;

 private:
  const Campaign& campaign_;
  Path results_;
  EnvironmentChanges attachment_;
  Ledger& ledger_;
};

/// What `verify` starts, with these placeholders.
Strings verify_command(const Campaign& campaign, const Lookup& placeholders);

}  // namespace ibccsweep
