#include "operate/scenario_campaign.hpp"

#include "results/analysis/metrics.hpp"

namespace ibccsweep {
namespace {

bool moves_storage(const ScenarioCampaign& plan) {
  return std::ranges::any_of(plan.points,
                             [](const auto& point) { return point.storage_level != 0; });
}

std::vector<Axis> axes_of(const ScenarioCampaign& plan) {
  std::vector<Axis> axes;
  for (const Axis& whole : plan.space.axes) {
    Axis axis{whole.name, {}, plan.points.empty() ? axes.size() : 0, true};
    if (plan.points.empty()) axis.values = whole.values;
    for (const auto& point : plan.points) {
      axis.values.push_back(whole.values.at(point.candidate.at(axes.size())));
    }
    axes.push_back(std::move(axis));
  }
  if (!moves_storage(plan)) return axes;
  Axis levels{ScenarioCampaign::kStorageLevel};
  Axis confined{plan.space.levels_parameter, {}, 0, true};
  for (const auto& point : plan.points) {
    levels.values.push_back(Value::of(point.storage_level));
    confined.values.push_back(Value::word(std::to_string(point.storage_level)));
  }
  axes.push_back(std::move(levels));
  if (!confined.name.empty()) axes.push_back(std::move(confined));
  return axes;
}

void add_sweep(const ScenarioCampaign& plan, Campaign& campaign) {
  SweepPlan& sweep = campaign.sweep;
  sweep.space = Space(axes_of(plan));
  for (const Axis& axis : sweep.space.axes()) {
    for (const Value& value : axis.values) {
      if (const auto table = find_in(plan.space.tables, value.text)) {
        sweep.basis.tables[value.text] = curve_table(table->curve, delay_for_rate(table->min_rate),
                                                     CongestionTable::kMaxEntries);
      }
    }
    sweep.places.emplace(axis.name, Location{sweep.file});
  }
  Values settings = plan.space.settings;
  for (const auto& [key, value] : plan.options) {
    settings[std::string(kOptionPrefix) + key] = Value::word(value);
  }
  for (const auto& [name, value] : settings) {
    sweep.fill_in(name, value, Origin::campaign);
    sweep.places.emplace(name, Location{sweep.file});
  }
  campaign.mechanism->complete(sweep);
  if (const auto& order = plan.space.ordered_axes; order && plan.points.empty()) {
    campaign.schedule.where.emplace(fmt::format("{} < {}", plan.space.axes[order->first].name,
                                                plan.space.axes[order->second].name),
                                    Scope{sweep.parameter_names()});
  }
}

Workload workload_of(const Scenario& scenario, const ScenarioCampaign& plan,
                     const Campaign& campaign) {
  const Site& site = campaign.required_site();
  Workload workload{.name = scenario.name,
                    .where = {campaign.source},
                    .duration = plan.sending_time,
                    .groups = scenario.flows,
                    .model = scenario.model,
                    .parser = &find_format("flows")};
  for (std::size_t group = 0; group < scenario.flows.size() && moves_storage(plan); ++group) {
    if (!contains(scenario.storage_groups, scenario.flows[group].name)) continue;
    workload.swept_shapes.push_back(
        {group, "sl", Template(fmt::format("{{{{{}}}}}", ScenarioCampaign::kStorageLevel)),
         workload.where});
  }
  workload.timeout += workload.length(&site).value_or(plan.sending_time);
  return workload;
}

void add_objective(const ScenarioCampaign& plan, Campaign& campaign) {
  const Scope scope = trial_scope(campaign);
  Strings speeds;
  std::vector<Expression> constraints;
  for (const Scenario& scenario : plan.scenarios) {
    for (const Measure& measure : scenario.measures) {
      const std::string metric = scenario.metric_of(measure);
      const Direction direction = Metric::named(metric).direction;
      const bool is_rate = direction == Direction::maximize;
      if (measure.is_target) {
        speeds.push_back(is_rate ? fmt::format("{0} / baseline_{0}", metric)
                                 : fmt::format("baseline_{0} / {0}", metric));
      }
      if (!plan.tolerance) continue;
      constraints.emplace_back(fmt::format("{0} {1} {2:.4g} * baseline_{0}{3}", metric,
                                           is_rate ? ">=" : "<=", 1 - (direction * *plan.tolerance),
                                           is_rate ? "" : " + 1"),
                               scope);
    }
  }
  if (speeds.empty()) return;
  campaign.goals.objective.emplace(
      Expression(fmt::format("({}) / {}", join(speeds, " + "), speeds.size()), scope),
      Direction::maximize, std::move(constraints), scope);
}

CampaignNotes fill(const ScenarioCampaign& plan, const Path& site_name, Campaign& campaign) {
  CampaignNotes notes{.heading = plan.heading, .site = site_name, .tables = plan.space.tables};
  campaign.name = plan.name;
  campaign.schedule = plan.schedule;
  if (campaign.site && !plan.storage.empty()) campaign.site->storage = plan.storage;
  add_sweep(plan, campaign);
  for (const Scenario& scenario : plan.scenarios) {
    campaign.workloads.push_back(workload_of(scenario, plan, campaign));
    Strings descriptions;
    for (const Measure& measure : scenario.measures) descriptions.push_back(measure.description);
    notes.comments[scenario.name] = scenario.qualified(join(descriptions, "; "));
  }
  add_objective(plan, campaign);
  return notes;
}

}  // namespace

Campaign ScenarioCampaign::build(CampaignFiles files, const Path& site_name) const {
  files.mechanism = mechanism;
  return build_campaign(files,
                        [&](Campaign& campaign) { return fill(*this, site_name, campaign); });
}

std::string ScenarioCampaign::to_yaml(const Site& site, const Path& site_name) const {
  Campaign campaign{.site = site, .mechanism = mechanism};
  const CampaignNotes notes = fill(*this, site_name, campaign);
  return ibccsweep::to_yaml(campaign, notes);
}

}  // namespace ibccsweep
