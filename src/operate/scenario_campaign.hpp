#pragma once

#include "campaign/yaml/loader.hpp"
#include "operate/scenario.hpp"
#include "results/analysis/judge.hpp"

namespace ibccsweep {

/// A campaign that tries settings in scenarios. Its score is the mean speed of the targets, as a
/// multiple of the baseline's.
struct ScenarioCampaign {
  /// The axis that gives the SL of storage traffic.
  static constexpr const char* kStorageLevel = "var_storage_sl";

  /// A candidate, and where storage traffic runs under it.
  struct Point {
    Candidate candidate;
    unsigned storage_level = 0;
    bool is_spare = false;  ///< It is there only for the baselines that run beside it.

    auto operator<=>(const Point&) const = default;
  };

  std::string name;
  Strings heading;  ///< the comment at the top of its file
  const Mechanism* mechanism = nullptr;
  TuningSpace space;
  std::vector<Point> points;  ///< in this order; none for the whole space
  Options options;            ///< All trials run under these, the baselines too.
  std::vector<Scenario> scenarios;
  Strings storage;  ///< servers that the scenarios may name, beside the site's hosts
  /// How long each scenario sends on hardware: several times the second or less that CC takes to
  /// settle.
  Seconds sending_time{3};
  /// If set, a point is feasible only if no measure loses more than this share.
  std::optional<double> tolerance;
  SchedulePlan schedule{.baselines = {Baseline::current}};

  /// The campaign to run on `files.site`, which its record calls `site_name`.
  [[nodiscard]] Campaign build(CampaignFiles files, const Path& site_name) const;
  /// The campaign file, for a site whose own file need not exist yet.
  [[nodiscard]] std::string to_yaml(const Site& site, const Path& site_name) const;
};

}  // namespace ibccsweep
