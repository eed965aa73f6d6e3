#pragma once

#include <optional>
#include <string>

#include "index/results.hpp"
#include "index/trial.hpp"
#include "process/ledger.hpp"

namespace ibccsweep {

/// What `{{name}}` stands for. `trial` may be null, which leaves all that it would give empty.
Lookup placeholders(const Campaign& campaign, const Path& results, const Trial* trial);

/// The variables that sum up a run at its end.
EnvironmentChanges facts_for_hooks(const Results& results, const Path& directory);

/// Runs the campaign's hooks, in its directory, with the run's facts in `IBCCSWEEP_` variables.
class Hooks {
 public:
  Hooks(const Campaign& campaign, Path results, Ledger& ledger)
      : campaign_(campaign), results_(std::move(results)), ledger_(ledger) {}

  /// Returns how the hook failed, if there is one and it did.
  [[nodiscard]] std::optional<std::string> run(Hook hook, const Trial* trial,
                                               EnvironmentChanges environment = {}) const;
  /// For the hooks whose failure changes nothing: logs it.
  void notify(Hook hook, const Trial* trial, EnvironmentChanges environment = {}) const;

 private:
  const Campaign& campaign_;
  Path results_;
  Ledger& ledger_;
};

}  // namespace ibccsweep
