#include <algorithm>
#include <set>

#include "cc/curve.hpp"
#include "report/table.hpp"
#include "report/terminal/views.hpp"

namespace ibccsweep {
namespace {

bool has_model_of_site(const Workload& workload, const Campaign& campaign) {
  return workload.model.text() == campaign.required_site().fabric.model.text();
}

std::string describe_site(const Campaign& campaign) {
  if (!campaign.site) return "none, which is enough for generate";
  const Site& site = *campaign.site;
  Strings parts{fmt::format("{} fabric", kFabricKinds[site.fabric.kind])};
  if (site.fabric.topology) parts.back() += fmt::format(" ({})", site.fabric.topology->summary());
  parts.push_back(fmt::format("{} OpenSM", campaign.mechanism->dialect->name));
  if (site.fabric.has_devices()) {
    parts.push_back(fmt::format("control: {}", kControls[site.subnet_manager.control]));
    parts.push_back(fmt::format("apply: {}", kApplyMethods[site.subnet_manager.apply]));
  }
  parts.push_back(fmt::format("launcher: {}", kLauncherKinds[site.launcher.kind]));
  const auto goes_by_site = [&](const Workload& workload) {
    return workload.has_flows() && has_model_of_site(workload, campaign);
  };
  if (campaign.simulates() && std::ranges::any_of(campaign.workloads, goes_by_site)) {
    parts.push_back("simulating " + site.fabric.model.text());
  }
  if (!site.hosts.empty()) parts.push_back(counted(site.hosts.size(), "host"));
  return join(parts, ", ");
}

std::string describe_table(const CongestionTable& table) {
  if (table.entries.empty()) return "no table";
  const TableEntry slowest = std::ranges::max(table.entries, {}, &TableEntry::delay);
  return fmt::format(
      "{} entries; the slowest, {}, waits {:g} packet times, for {:.3g}% of the link",
      table.entries.size(), slowest.text(), slowest.delay(), 100 * rate_at_delay(slowest.delay()));
}

std::string describe_flows(const Workload& workload) {
  Strings groups;
  for (const FlowGroup& group : workload.groups) {
    groups.push_back(group.from.empty()
                         ? group.name
                         : fmt::format("{} from {} to {}", group.name, join_some(group.from, 4),
                                       join_some(group.to, 4)));
  }
  const std::size_t steps = workload.traffic().steps();
  return join(groups, "; ") + (steps > 1 ? fmt::format(", in {} steps", steps) : "") +
         (workload.pattern == TrafficPattern::victim ? ", chosen by the routes" : "");
}

std::string describe_workload(const Workload& workload, const Campaign& campaign) {
  const std::string what = workload.has_flows()
                               ? describe_flows(workload)
                               : campaign.definition.at("workloads." + workload.name + ".command");
  if (workload.alongside) return fmt::format("{}; alongside {}", what, *workload.alongside);
  if (campaign.simulates() && workload.has_flows() && !has_model_of_site(workload, campaign)) {
    return fmt::format("{}; simulating {}", what, workload.model.text());
  }
  const auto length = campaign.length_of(workload);
  return fmt::format(
      "{}; {}", what,
      length ? "for " + format_duration(*length) : "timeout " + format_duration(workload.timeout));
}

std::string section(std::string_view title, const Pairs& pairs) {
  return pairs.empty() ? "" : fmt::format("\n{}\n{}", title, to_text(pairs));
}

Pairs totals(const Plan& plan) {
  const Campaign& campaign = plan.campaign;
  std::string points = grouped(plan.grid.points());
  if (campaign.schedule.where && !campaign.sweep.space.is_listable()) points.insert(0, "about ");
  if (campaign.schedule.where) {
    points += fmt::format(" of {}, where {}", grouped(campaign.sweep.space.size()),
                          campaign.schedule.where->source());
  }
  std::string trials = fmt::format(
      "{}: {} and {}, {}", grouped(plan.grid.trials()), counted(plan.grid.points(), "point"),
      counted(plan.grid.baselines(), "baseline"), counted(campaign.schedule.repeats, "round"));
  const TrialBudget& budget = plan.grid.budget();
  if (budget.capped) {
    trials =
        fmt::format("{}, by {} search", grouped(budget.trials()), kSearchMethods[budget.method]);
  }
  if (budget.spacing.every > 0 && budget.spacing.every < plan.grid.points()) {
    trials += fmt::format("; a baseline after every {}", budget.spacing.every);
  }
  if (budget.confirming > 0) {
    trials += fmt::format("; {} to confirm the best {}", budget.confirming, budget.leaders());
  }
  std::string time =
      plan.estimate < Seconds(1) ? "under a second" : "about " + format_duration(plan.estimate);
  if (plan.longest > plan.estimate) {
    time += fmt::format(", plus the commands' own time ({} if all time out)",
                        format_duration(plan.longest));
  }
  if (campaign.schedule.search.drops_early) time += ", or less as points are dropped early";
  Pairs pairs{{"points", points}, {"trials", trials}, {"time", time}};
  if (plan.model_bytes > 0) {
    pairs.emplace_back("memory", fmt::format("about {} MB for each thread of the model",
                                             grouped(plan.model_bytes / 1'000'000)));
  }
  return pairs;
}

}  // namespace

std::string to_text(const Plan& plan) {
  const Campaign& campaign = plan.campaign;
  Pairs settings;
  for (const auto& [name, value] : campaign.sweep.fixed) {
    const Origin origin = campaign.sweep.origins.at(name);
    settings.emplace_back(name, origin == Origin::campaign
                                    ? value.text
                                    : fmt::format("{} ({})", value.text, kOrigins[origin]));
  }
  Pairs axes;
  for (const Axis& axis : campaign.sweep.space.axes()) {
    Strings values;
    for (const Value& value : axis.values) values.push_back(value.text);
    const Axis& first =
        *std::ranges::find(campaign.sweep.space.axes(), axis.dimension, &Axis::dimension);
    axes.emplace_back(axis.name,
                      join_some(values, 24, ", ") +
                          (&first == &axis ? "" : fmt::format(" (together with {})", first.name)));
  }
  Pairs tables;
  for (const auto& [name, table] : campaign.sweep.basis.tables) {
    tables.emplace_back(name, describe_table(table));
  }
  Pairs files;
  for (const SideFile& file : campaign.sweep.templates) {
    const Template text(file.text);
    const std::set names(text.names().begin(), text.names().end());
    files.emplace_back(file.target,
                       names.empty() ? "the same at every point" : "from " + join(names, ", "));
  }
  Pairs workloads;
  for (const Workload& workload : campaign.workloads) {
    workloads.emplace_back(workload.name, describe_workload(workload, campaign));
  }

  Pairs sources{{"site", describe_site(campaign)},
                {"base file", campaign.sweep.base_path.value_or("none")}};
  if (campaign.sweep.policy_file) {
    sources.emplace_back("base policy", campaign.sweep.policy_file->path());
  }

  return fmt::format("Campaign {}\n", printable(campaign.name)) + to_text(sources) +
         section("Settings", settings) + section("Axes", axes) + section("Tables", tables) +
         section("Files", files) + section("Workloads", workloads) +
         section("Totals", totals(plan)) +
         (campaign.simulates() ? fmt::format("\n{}\n", kModelNotice) : "");
}

}  // namespace ibccsweep
