#include "operate/tune/stage_runner.hpp"

#include "fabric/emulator/emulator.hpp"
#include "operate/campaign_run.hpp"
#include "operate/tune/directory.hpp"
#include "results/index/index.hpp"
#include "support/environment.hpp"
#include "support/log.hpp"
#include "support/signals.hpp"

namespace ibccsweep::tuning {

ScenarioCampaign stage_for(const RemedyConfigs& configs, const std::vector<Remedy>& remedies,
                           const Candidate& spare, std::vector<Scenario> scenarios) {
  ScenarioCampaign stage{.mechanism = configs.campaign().mechanism,
                         .space = configs.space(),
                         .scenarios = std::move(scenarios),
                         .storage = configs.campaign().required_site().storage};
  std::set<unsigned> levels{0};
  for (const Remedy& remedy : remedies) {
    const ScenarioCampaign::Point point{remedy.candidate, configs.storage_level(remedy)};
    levels.insert(point.storage_level);
    if (remedy.cc == Remedy::Cc::tuned && !contains(stage.points, point)) {
      stage.points.push_back(point);
    }
  }
  for (const unsigned level : levels) {
    if (std::ranges::count(stage.points, level, &ScenarioCampaign::Point::storage_level) == 0) {
      stage.points.push_back({spare, level, true});
    }
  }
  if (configs.has_cc_today()) stage.schedule.baselines.push_back(Baseline::cc_off);
  if (levels.size() == 1) return stage;

  // Test traffic names its SL itself. Real storage must stay where it is, so it gets no policy.
  stage.options = configs.qos_options();
  if (contains(stage.options, Option{"qos", "TRUE"})) {
    stage.options.push_back({kQosPolicyOption, "(null)"});
  }
  return stage;
}

Results StageRunner::run(const ScenarioCampaign& stage, const std::string& folder,
                         const std::optional<Path>& site) {
  RunRequest run{.results = folder.empty() ? request_.directory : request_.directory / folder,
                 .policy = {.window_end = request_.window_end, .stage = stage.name},
                 .extend = true,
                 .jobs = available_cores()};
  run.files = {.campaign = run.results / kCampaignFile,
               .site = site.value_or(request_.directory / TunedFabric::kSiteFile),
               .emulated_topology = emulated_topology()};
  run.make = [&](const CampaignFiles& files) {
    return stage.build(files, site.value_or(TunedFabric::kSiteFile));
  };
  run.record = [&](const Campaign& campaign) {
    write_stage(run.results, kCampaignFile, campaign.source->text());
  };
  run.ask = [&](const std::string& announcement) {
    if (!std::exchange(has_asked_, true)) {
      ask_permission(fmt::format("{}\n{}", announcement, plan_), request_.confirmed);
    }
  };
  for (std::uint64_t point = 0; site && point < stage.points.size(); ++point) {
    if (stage.points[point].is_spare) run.baselines_only.push_back(point);
  }
  // A run keeps to the window by itself, and must be left the time to restore the fabric.
  if (site) stop_at(Deadline::max());
  try {
    if (run_campaign(run).is_finished) {
      Results results = read_results(run.results);
      stop_at(request_.window_end.value_or(Deadline::max()));
      return results;
    }
  } catch (const WindowTooShort& error) {
    log::warning("{}", error.what());
  }
  throw TimeIsUp();
}

}  // namespace ibccsweep::tuning
