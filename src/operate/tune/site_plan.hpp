#pragma once

#include "campaign/site.hpp"
#include "cc/mechanism.hpp"
#include "operate/tune/weighing.hpp"

// What to measure on a site, and how long that takes.
namespace ibccsweep::tuning {

/// The scenario as the site's hosts can send it, if they can. `storage_level` is the SL that its
/// storage traffic will be tried on too, or 0.
std::optional<Scenario> as_sendable(Scenario scenario, const Site& site, unsigned storage_level);

/// Up to `count` scenarios with targets, and as many guards: those in which the appraised remedies
/// lose most. Guards in which a job makes room are left out, since only the model can tell that
/// from harm.
std::vector<Scenario> most_telling(const std::vector<Scenario>& scenarios,
                                   const std::vector<Appraisal>& appraisals, std::size_t count);

struct SitePlan {
  std::size_t batches = 0;
  std::string description;  ///< It says how long all stages take, and how often OpenSM restarts.

  /// The search gets fewer batches if `window` is short. A tuning that is resumed keeps the number
  /// that `file` has from its first call.
  SitePlan(const Site& site, const Mechanism& mechanism, bool has_cc_today,
           std::optional<Seconds> window, const Path& file);
};

}  // namespace ibccsweep::tuning
