#include "operate/scenario_campaign.hpp"

#include "results/analysis/metrics.hpp"

namespace ibccsweep {
namespace {

/// How long each scenario sends on hardware: many times the second or less that CC takes to settle.
constexpr Seconds kSendingTime{5};

void add_sweep(const ScenarioCampaign& plan, Campaign& campaign) {
  SweepPlan& sweep = campaign.sweep;
  for (const auto& [name, value] : plan.space.settings) {
    sweep.fixed.emplace(name, value);
    sweep.origins.emplace(name, Origin::campaign);
    sweep.places.emplace(name, Location{sweep.file});
  }
  std::vector<Axis> axes;
  for (const Axis& whole : plan.space.axes) {
    Axis axis{whole.name, {}, plan.candidates.empty() ? axes.size() : 0, true};
    if (plan.candidates.empty()) axis.values = whole.values;
    for (const Candidate& candidate : plan.candidates) {
      axis.values.push_back(whole.values.at(candidate.at(axes.size())));
    }
    for (const Value& value : axis.values) {
      if (const auto table = find_in(plan.space.tables, value.text)) {
        sweep.basis.tables[value.text] = curve_table(table->curve, delay_for_rate(table->min_rate),
                                                     CongestionTable::kMaxEntries);
      }
    }
    sweep.places.emplace(axis.name, Location{sweep.file});
    axes.push_back(std::move(axis));
  }
  sweep.space = Space(std::move(axes));
  campaign.mechanism->complete(sweep);
}

Workload workload_of(const Scenario& scenario, const Campaign& campaign) {
  const Site& site = campaign.required_site();
  Workload workload{.name = scenario.name,
                    .where = {campaign.source},
                    .duration = kSendingTime,
                    .groups = scenario.flows,
                    .model = scenario.model,
                    .parser = &find_format("flows")};
  workload.model.delay = site.fabric.model.delay;
  workload.model.host_delay = site.fabric.model.host_delay;
  workload.model.virtual_lanes = site.fabric.model.virtual_lanes;
  workload.model.receive_gbps = site.fabric.model.receive_gbps;
  workload.model.all_switches_mark = site.fabric.model.all_switches_mark;
  workload.timeout += workload.length(&site).value_or(kSendingTime);
  return workload;
}

void add_objective(const ScenarioCampaign& plan, Campaign& campaign) {
  const Scope scope = trial_scope(campaign);
  Strings victims;
  std::vector<Expression> constraints;
  for (const Scenario& scenario : plan.scenarios) {
    for (const Measure& measure : scenario.measures) {
      if (measure.is_victim && scenario.assumption.empty()) victims.push_back(measure.metric);
      if (!plan.holds_each_trial) continue;
      const Direction direction = Metric::named(measure.metric).direction;
      constraints.emplace_back(fmt::format("{0} {1} {2:.4g} * baseline_{0}", measure.metric,
                                           direction == Direction::maximize ? ">=" : "<=",
                                           1 - (direction * plan.tolerance)),
                               scope);
    }
  }
  const std::string mean = victims.size() > 1
                               ? fmt::format("({}) / {}", join(victims, " + "), victims.size())
                               : victims.at(0);
  campaign.goals.objective.emplace(Expression(mean, scope), Direction::maximize,
                                   std::move(constraints), scope);
}

CampaignNotes fill(const ScenarioCampaign& plan, const Path& site_name, Campaign& campaign) {
  CampaignNotes notes{.heading = plan.heading, .site = site_name, .tables = plan.space.tables};
  campaign.name = plan.name;
  campaign.schedule = plan.schedule;
  add_sweep(plan, campaign);
  for (const Scenario& scenario : plan.scenarios) {
    campaign.workloads.push_back(workload_of(scenario, campaign));
    Strings descriptions;
    for (const Measure& measure : scenario.measures) descriptions.push_back(measure.description);
    if (!descriptions.empty()) {
      notes.comments[scenario.name] = scenario.qualified(join(descriptions, "; "));
    }
  }
  if (plan.scenarios.empty()) {
    // Such a campaign only gives a verdict a results directory, and a run needs some workload.
    campaign.workloads.push_back({.name = "nothing", .command = {Template("true")}});
  } else {
    add_objective(plan, campaign);
  }
  return notes;
}

}  // namespace

Campaign ScenarioCampaign::build(CampaignFiles files, const Path& site_name) const {
  files.mechanism = mechanism;
  return build_campaign(files, !scenarios.empty(),
                        [&](Campaign& campaign) { return fill(*this, site_name, campaign); });
}

std::string ScenarioCampaign::to_yaml(const Site& site, const Path& site_name) const {
  Campaign campaign{.site = site, .mechanism = mechanism};
  const CampaignNotes notes = fill(*this, site_name, campaign);
  return ibccsweep::to_yaml(campaign, notes);
}

}  // namespace ibccsweep
