#include "campaign/workload.hpp"

#include "support/number.hpp"

namespace ibccsweep {

unsigned parse_rank_count(std::string_view what, std::string_view text) {
  return static_cast<unsigned>(parse_integer(what, text, 1, 1'000'000));
}

Placement Workload::placement(const Site& site, const Lookup& placeholders) const {
  Placement result{hosts.value_or(site.hosts)};
  if (ranks) result.ranks = parse_rank_count("ranks", ranks->render(placeholders));
  if (ranks_per_host) {
    result.ranks_per_host =
        parse_rank_count("ranks_per_host", ranks_per_host->render(placeholders));
  }
  result.check();
  return result;
}

TrafficPlan Workload::traffic(const Lookup& placeholders) const {
  const Seconds window = duration.value_or(kDefaultFlowDuration);
  TrafficPlan plan{groups, warmup.value_or(default_warmup(window)), window};
  if (!placeholders) return plan;
  for (const SweptShape& swept : swept_shapes) {
    located(swept.where, [&] {
      plan.groups[swept.group].shape.set(swept.key, swept.value.render(placeholders));
    });
  }
  return plan;
}

std::optional<Seconds> Workload::length(const Site* site) const {
  if (alongside) return std::nullopt;
  if (!has_flows()) return duration;
  return sending_time(site != nullptr ? site->traffic.kind : Traffic::verbs, traffic());
}

Strings Workload::metric_names(bool simulated) const {
  Strings names;
  for (const MetricPattern& metric : metrics) names.push_back(metric.name);
  for (const FlowGroup& group : groups) {
    const auto add = [&](std::string_view suffixes) {
      for (const auto suffix : words(suffixes)) {
        names.push_back(fmt::format("{}_{}_{}", name, group.name, suffix));
      }
    };
    if (group.shape.has_bulk()) add("gbps min_gbps fairness");
    if (group.shape.has_bulk() && group.shape.is_timed()) add("time_us p99_time_us");
    if (group.shape.has_probe()) add("latency_us p99_latency_us");
    if (group.shape.has_bulk() && simulated) add("marks");
  }
  if (has_flows() && simulated) names.insert(names.end(), {name + "_wait_us", name + "_settled"});
  return names;
}

}  // namespace ibccsweep
