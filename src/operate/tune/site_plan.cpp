#include "operate/tune/site_plan.hpp"

#include "operate/scenario_campaign.hpp"
#include "operate/tune/device_fit.hpp"

namespace ibccsweep::tuning {

std::optional<Scenario> as_sendable(Scenario scenario, const Site& site, unsigned storage_level) {
  if (!scenario.assumption.empty() || scenario.is_brief) return std::nullopt;
  if (site.simulates_flows() || site.rehearsal) return scenario;
  // Slurm can start nothing on a storage server that is not one of its nodes.
  const auto is_usable = [&](const std::string& host) {
    return contains(site.hosts, host) ||
           (site.launcher.kind != LauncherKind::slurm && !contains(site.excluded, host));
  };
  if (!std::ranges::all_of(TrafficPlan{scenario.flows}.hosts(), is_usable)) return std::nullopt;
  for (FlowGroup& group : scenario.flows) {
    if (site.traffic.kind != Traffic::perftest || group.shape.probe != Probe::beside) continue;
    group.shape.probe = Probe::none;
    std::erase_if(scenario.measures, [&](const Measure& measure) {
      return measure.metric == group.name + "_latency_us";
    });
  }
  std::vector<FlowGroup> moved = scenario.flows;
  for (FlowGroup& group : moved) {
    if (storage_level != 0 && contains(scenario.storage_groups, group.name)) {
      group.shape.service_level = storage_level;
    }
  }
  try {
    check_limits(site.traffic.kind, moved);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return scenario;
}

std::vector<Scenario> most_telling(const std::vector<Scenario>& scenarios,
                                   const std::vector<Appraisal>& appraisals, std::size_t count) {
  std::map<std::string, double> losses;  // by measure
  std::set<std::string> making_room;
  for (const Appraisal& appraisal : appraisals) {
    for (const Change& change : appraisal.losses) {
      losses[change.name] = std::max(losses[change.name], loss_of(change));
      if (change.makes_room) making_room.insert(change.name);
    }
  }
  std::vector<Scenario> chosen;
  std::vector<Scenario> guards;
  for (Scenario scenario : scenarios) {
    for (Measure& measure : scenario.measures) {
      measure.makes_room = making_room.contains(measure.name);
    }
    if (!scenario.has_target() && std::ranges::any_of(scenario.measures, &Measure::makes_room)) {
      continue;
    }
    // All of the user's own traffic is measured, however much there is.
    const bool is_taken = scenario.origin == Scenario::Origin::traffic_file ||
                          (scenario.has_target() && chosen.size() < count);
    (is_taken ? chosen : guards).push_back(scenario);
  }
  std::ranges::stable_sort(guards, std::greater(), [&](const Scenario& guard) {
    double worst = 0;
    for (const Measure& measure : guard.measures) {
      worst = std::max(worst, find_in(losses, measure.name).value_or(0));
    }
    return worst;
  });
  guards.resize(std::min(guards.size(), count));
  chosen.insert(chosen.end(), guards.begin(), guards.end());
  return chosen;
}

SitePlan::SitePlan(const Site& site, const Mechanism& mechanism, bool has_cc_today,
                   std::optional<Seconds> window, const Path& file)
    : batches(kSiteBatches) {
  const auto trial_time = [&](std::size_t scenarios, Seconds sending) {
    const Seconds real = kTimeToApply + (static_cast<double>(scenarios) *
                                         (kTimeToLaunch + sending + default_warmup(sending)));
    return site.simulates_flows() || site.rehearsal ? Seconds(1) : real;
  };
  const std::size_t baselines = has_cc_today ? 2 : 1;
  const Seconds batch_time =
      static_cast<double>(kSiteBatch + baselines) * trial_time(2 * kSiteScenarios, kBriefSending);
  if (const auto earlier = to_unsigned(trim(try_read_file(file).value_or("")))) {
    batches = *earlier;
  } else if (window) {
    batches = static_cast<std::size_t>(std::max(kSiteSearchShare * *window / batch_time, 0.0));
  }
  batches = std::clamp<std::size_t>(batches, 1, kSiteBatches);

  const std::size_t first_trials = kRoundsToSeeCcAct * (1 + baselines);
  const std::size_t round_trials = baselines + 2;
  const Seconds before_rounds = (static_cast<double>(first_trials) * trial_time(1, kBriefSending)) +
                                (static_cast<double>(batches) * batch_time);
  const Seconds round_time = static_cast<double>(round_trials) *
                             trial_time(3 * kSiteScenarios, ScenarioCampaign().sending_time);
  const std::size_t trials = first_trials + (batches * (kSiteBatch + baselines)) +
                             (kRoundsToJudgeAfter.back() * round_trials);
  // Each stage tries the restart command, and restarts OpenSM once or twice to restore the fabric.
  const std::size_t stages = 1 + batches + kRoundsToJudgeAfter.size();
  const ApplyMethod apply = site.subnet_manager.apply;
  std::string restarts = fmt::format("restarts up to {} times",
                                     (3 * stages) + (apply == ApplyMethod::restart ? trials : 0));
  if (apply == ApplyMethod::reload) {
    restarts += mechanism.dialect->reloads_cc
                    ? ", and reloads for each trial"
                    : ", and for each trial too if a reload does not apply CC";
  }
  description = fmt::format(
      "`tune` does that in up to {} stages and about {} trials at most, and asks only this once. "
      "It takes about {}, or up to {} if the measurements are noisy{}. OpenSM {}.",
      stages, trials, format_duration(before_rounds + (kRoundsToJudgeAfter.front() * round_time)),
      format_duration(before_rounds + (kRoundsToJudgeAfter.back() * round_time)),
      window ? fmt::format(", and stops within {}", format_duration(*window)) : "",
      apply == ApplyMethod::direct ? "is left alone" : restarts);
}

}  // namespace ibccsweep::tuning
