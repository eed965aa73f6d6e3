#pragma once

#include "operate/scenario_campaign.hpp"
#include "operate/tune/tune.hpp"
#include "results/index/results.hpp"

namespace ibccsweep::tuning {

inline constexpr const char* kCampaignFile = "campaign.yaml";

/// A campaign that tries today's settings and `remedies` in turn. CC off and today's CC are its
/// baselines, and baselines run only beside a point. So if no remedy has tuned CC for one place of
/// storage, `spare` stands there, and is never run on a site.
ScenarioCampaign stage_for(const RemedyConfigs& configs, const std::vector<Remedy>& remedies,
                           const Candidate& spare, std::vector<Scenario> scenarios);

/// Runs and resumes the campaigns of a tuning, each in a folder of its directory.
class StageRunner {
 public:
  StageRunner(const TuneRequest& request, const TunedFabric& fabric)
      : request_(request), fabric_(fabric) {}

  /// Runs it in the model, into the directory itself.
  [[nodiscard]] Results simulate(const ScenarioCampaign& stage) {
    return run(stage, "", std::nullopt);
  }
  /// Runs it on the site. Before the first change to the fabric, it shows the plan and asks.
  /// Throws TimeIsUp if the window closes first.
  [[nodiscard]] Results measure(const ScenarioCampaign& stage, const std::string& folder) {
    return run(stage, folder, fabric_.measured_site());
  }
  void set_plan(std::string plan) { plan_ = std::move(plan); }

 private:
  Results run(const ScenarioCampaign& stage, const std::string& folder,
              const std::optional<Path>& site);

  const TuneRequest& request_;
  const TunedFabric& fabric_;
  std::string plan_;
  bool has_asked_ = false;
};

}  // namespace ibccsweep::tuning
