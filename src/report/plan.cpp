#include "report/plan.hpp"

#include <algorithm>
#include <set>

#include "campaign/warnings.hpp"
#include "cc/curve.hpp"
#include "report/table.hpp"
#include "support/workshop.hpp"

namespace ibccsweep {
namespace {

using namespace std::chrono_literals;
using Pairs = std::vector<std::pair<std::string, std::string>>;

/// A rough line through the times of OpenSM on the emulator; real switches are slower.
Seconds time_to_apply(const Campaign& campaign) {
  if (!campaign.site || campaign.site->fabric.kind == FabricKind::model) return 0s;
  const Site& site = *campaign.site;
  const auto ports = static_cast<double>(
      site.fabric.topology ? site.fabric.topology->end_ports().size() : site.hosts.size());
  if (site.subnet_manager.apply == ApplyMethod::direct) return 10ms + (ports * 0.5ms);
  const bool restarts = site.subnet_manager.apply == ApplyMethod::restart ||
                        !opensm_options(campaign.space.at(0)).empty() || campaign.by_policy ||
                        !campaign.templates.empty();
  return restarts ? 200.0ms + (ports * 4.0ms) : 50.0ms + (ports * 1.5ms);
}

std::string describe_site(const Campaign& campaign) {
  if (!campaign.site) return "none, which is enough for generate";
  const Site& site = *campaign.site;
  Strings parts{fmt::format("{} fabric", kFabricKinds[site.fabric.kind])};
  if (site.fabric.topology) parts.back() += fmt::format(" ({})", site.fabric.topology->summary());
  if (campaign.by_policy) parts.emplace_back("NVIDIA's OpenSM");
  if (site.fabric.kind != FabricKind::model) {
    parts.push_back(fmt::format("control: {}", kControls[site.subnet_manager.control]));
    parts.push_back(fmt::format("apply: {}", kApplyMethods[site.subnet_manager.apply]));
  }
  parts.push_back(fmt::format("launcher: {}", kLauncherKinds[site.launcher.kind]));
  if (campaign.simulates()) parts.push_back("simulating " + site.fabric.model.text());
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

/// Nothing for a command that does not say.
std::optional<Seconds> length_of(const Workload& workload, const Campaign& campaign) {
  if (workload.has_flows() && campaign.simulates()) {
    return campaign.required_site().fabric.model.window;
  }
  return workload.length(campaign.site ? &*campaign.site : nullptr);
}

std::string describe_workload(const Workload& workload, const Campaign& campaign) {
  const std::string what = workload.has_flows()
                               ? describe_flows(workload)
                               : campaign.definition.at("workloads." + workload.name + ".command");
  if (workload.alongside) return fmt::format("{}; alongside {}", what, *workload.alongside);
  const auto length = length_of(workload, campaign);
  return fmt::format(
      "{}; {}", what,
      length ? "for " + format_duration(*length) : "timeout " + format_duration(workload.timeout));
}

/// A rough guess at the processor's time: four hops a packet, and every sender at half its rate.
Seconds time_to_simulate(const Workload& workload, const Site& site) {
  constexpr double kHopsPerSecond = 20e6;
  const TrafficPlan plan = workload.traffic();
  const Assumptions& model = site.fabric.model;
  const auto senders =
      static_cast<double>(workload.hosts ? workload.hosts->size() : plan.hosts().size());
  const double packets =
      senders * site.fabric.topology->usual_rate().gbps() * 1e9 / 8 / 2 / model.mtu;
  const unsigned jobs = site.fabric.kind == FabricKind::model ? available_cores() : 1;
  return (model.warmup + model.window) * (4 * packets / kHopsPerSecond / jobs);
}

std::string section(std::string_view title, const Pairs& pairs) {
  return pairs.empty() ? "" : fmt::format("\n{}\n{}", title, to_text(pairs));
}

Pairs totals(const Plan& plan) {
  const Campaign& campaign = plan.campaign;
  std::string points = grouped(plan.grid.points());
  if (campaign.where) {
    points +=
        fmt::format(" of {}, where {}", grouped(campaign.space.size()), campaign.where->source());
  }
  std::string trials = fmt::format(
      "{}: {} and {}, {}", grouped(plan.grid.trials()), counted(plan.grid.points(), "point"),
      counted(plan.grid.baselines(), "baseline"), counted(campaign.repeats, "round"));
  const Effort& effort = plan.grid.effort();
  if (effort.capped) {
    trials =
        fmt::format("{}, by {} search", grouped(effort.trials()), kSearchMethods[effort.method]);
  }
  if (effort.baseline_every > 0 && effort.baseline_every < plan.grid.points()) {
    trials += fmt::format("; a baseline after every {}", effort.baseline_every);
  }
  if (effort.confirming > 0) {
    trials += fmt::format("; {} to confirm the best {}", effort.confirming, effort.leaders);
  }
  std::string time = "about " + format_duration(plan.estimate);
  if (plan.longest > plan.estimate) {
    time += fmt::format(", plus the commands' own time ({} if all time out)",
                        format_duration(plan.longest));
  }
  return {{"points", points}, {"trials", trials}, {"time", time}};
}

}  // namespace

Plan::Plan(const Campaign& planned, const Grid& its_grid)
    : campaign(planned), grid(its_grid), warnings(campaign_warnings(planned)) {
  Seconds known = time_to_apply(campaign);
  Seconds unknown{0};
  for (const Workload& workload : campaign.workloads) {
    if (workload.has_flows() && campaign.simulates()) {
      known += time_to_simulate(workload, campaign.required_site());
      continue;
    }
    if (workload.alongside) continue;
    const auto duration = length_of(workload, campaign);
    (duration ? known : unknown) += duration.value_or(workload.timeout);
  }
  const auto trials = static_cast<double>(grid.trials());
  estimate = trials * known;
  longest = trials * (known + unknown);
}

std::string to_text(const Plan& plan) {
  const Campaign& campaign = plan.campaign;
  Pairs settings;
  for (const auto& [name, value] : campaign.fixed) {
    const Origin origin = campaign.origins.at(name);
    settings.emplace_back(name, origin == Origin::campaign
                                    ? value.text
                                    : fmt::format("{} ({})", value.text, kOrigins[origin]));
  }
  Pairs axes;
  for (const Axis& axis : campaign.space.axes()) {
    Strings values;
    for (const Value& value : axis.values) values.push_back(value.text);
    const Axis& first = *std::ranges::find(campaign.space.axes(), axis.dimension, &Axis::dimension);
    axes.emplace_back(axis.name,
                      join_some(values, 16, ", ") +
                          (&first == &axis ? "" : fmt::format(" (together with {})", first.name)));
  }
  Pairs tables;
  for (const auto& [name, table] : campaign.tables) {
    tables.emplace_back(name, describe_table(table));
  }
  Pairs files;
  for (const SideFile& file : campaign.templates) {
    const Template text(file.text);
    const std::set names(text.names().begin(), text.names().end());
    files.emplace_back(file.target,
                       names.empty() ? "the same at every point" : "from " + join(names, ", "));
  }
  Pairs workloads;
  for (const Workload& workload : campaign.workloads) {
    workloads.emplace_back(workload.name, describe_workload(workload, campaign));
  }

  return fmt::format("Campaign {}\n", printable(campaign.name)) +
         to_text(Pairs{{"site", describe_site(campaign)},
                       {"base file", campaign.base_path.value_or("none")}}) +
         section("Settings", settings) + section("Axes", axes) + section("Tables", tables) +
         section("Files", files) + section("Workloads", workloads) +
         section("Totals", totals(plan)) +
         (campaign.simulates() ? fmt::format("\n{}\n", kModelNotice) : "");
}

}  // namespace ibccsweep
