#include "operate/tune/findings.hpp"

#include <ranges>

namespace ibccsweep::tuning {
namespace {

Summary summary_of(const Standing& standing, const std::string& metric) {
  return standing.summary(metric).value_or(Summary({0}));
}

std::vector<FlowRate> flows_of(const Standing& standing, const Scenario& scenario,
                               std::string_view group) {
  std::vector<FlowRate> flows;
  std::ranges::copy_if(
      standing.trials.front()->flows, std::back_inserter(flows),
      [&](const FlowRate& flow) { return flow.workload == scenario.name && flow.group == group; });
  return flows;
}

}  // namespace

StageFindings::StageFindings(ScenarioCampaign stage, Results results)
    : stage_(std::move(stage)),
      results_(std::move(results)),
      standings_(results_),
      standard_{.tolerance = stage_.tolerance,
                .looks = kRoundsToJudgeAfter.size(),
                .is_exact = results_.is_simulated()} {
  const Standing* now = standings_.baseline_for({}, Baseline::current);
  if (now != nullptr && now->summary()) return;
  throw Error("there is no result for the settings that the fabric holds now{}",
              now == nullptr ? "" : ": " + now->trials.back()->reason);
}

Candidate StageFindings::candidate(const Standing& standing) const {
  const std::uint64_t point = standing.slot.point.value_or(0);
  return stage_.candidates.empty() ? results_.latest().space.coordinates(point)
                                   : stage_.candidates.at(point);
}

StageFindings::Assessment StageFindings::assess(const Standing& standing) const {
  // A point that was dropped early is not feasible, and lacks some of the measures.
  if (!standing.feasible() || !standing.summary()) return Assessment::fails;
  // A setting under which traffic sometimes stalls is the most harmful kind.
  const auto failures = [](const Standing& of) {
    return std::ranges::count_if(of.trials, &Trial::has_failed);
  };
  if (failures(standing) > failures(baseline())) return Assessment::fails;
  if (victim_factor(standing) <= 1 + kWorthAChange) return Assessment::fails;
  Standard for_victims = standard_;
  for_victims.tolerance = kWorthAChange;
  const Ruling victims =
      judge({summary_of(baseline(), "score"), summary_of(standing, "score")}, for_victims).ruling;
  bool is_clear = victims == Ruling::real_gain;
  for (const Recommendation::Change& change : changes(standing)) {
    if (change.judgement.ruling == Ruling::real_loss) return Assessment::fails;
    is_clear = is_clear && change.judgement.is_harmless;
  }
  return is_clear ? Assessment::passes : Assessment::too_noisy;
}

std::vector<const Standing*> StageFindings::points_that(Assessment assessment) const {
  auto order = standings_.ranked();
  std::erase_if(order, [&](const Standing* standing) { return assess(*standing) != assessment; });
  return order;
}

double StageFindings::victim_factor(const Standing& standing) const {
  return summary_of(standing, "score").mean / std::max(summary_of(baseline(), "score").mean, 1e-9);
}

std::vector<Recommendation::Change> StageFindings::changes(const Standing& from,
                                                           const Standing& to) const {
  std::vector<Recommendation::Change> all;
  std::vector<BeforeAndAfter> figures;
  for (const Scenario& scenario : stage_.scenarios) {
    for (const Measure& measure : scenario.measures) {
      const auto after = to.summary(measure.metric);
      if (!after) continue;
      const Metric metric = Metric::named(measure.metric);
      figures.push_back({summary_of(from, metric.name), *after, metric.direction});
      all.push_back({measure.name, measure.description, scenario.assumption, metric,
                     figures.back().before.mean, after->mean, measure.ideal, measure.is_victim});
    }
  }
  for (auto change = all.begin(); const Judgement& judgement : judge(figures, standard_)) {
    change++->judgement = judgement;
  }
  return all;
}

Tradeoff StageFindings::tradeoff(const Standing& standing) const {
  Tradeoff found{candidate(standing), victim_factor(standing)};
  for (const Recommendation::Change& change : changes(standing)) {
    found.worst_loss = std::max(found.worst_loss, -change.gain());
  }
  return found;
}

Strings StageFindings::unsettled(const Standing& standing) const {
  Strings names;
  for (const Scenario& scenario : stage_.scenarios) {
    const auto was_unsettled = [&](const Trial* trial) {
      return contains(trial->unsettled, scenario.name);
    };
    if (!scenario.measures.empty() && std::ranges::any_of(standing.trials, was_unsettled)) {
      names.push_back(scenario.qualified(scenario.measures[0].description));
    }
  }
  return names;
}

const Scenario& StageFindings::widest_hotspot() const {
  return *std::ranges::find_if(
      stage_.scenarios | std::views::reverse, [](const Scenario& scenario) {
        return !scenario.measures.empty() && scenario.measures[0].is_victim &&
               scenario.assumption.empty();
      });
}

bool StageFindings::reaches_limit(const Standing& standing) const {
  std::vector<double> throttlings;
  for (const FlowRate& flow : flows_of(standing, widest_hotspot(), "senders")) {
    throttlings.push_back(flow.throttling.value_or(0));
  }
  return stage_.space.throttling_limit && !throttlings.empty() &&
         Summary(throttlings).median >= 0.95 * *stage_.space.throttling_limit;
}

std::optional<Seconds> StageFindings::time_to_free(const Standing& standing) const {
  const auto flows = flows_of(standing, widest_hotspot(), "victim");
  const std::string& metric = widest_hotspot().measures[0].metric;
  // Three quarters of a rate that has doubled are at least half of the gain.
  const bool has_doubled =
      summary_of(standing, metric).mean >= 2 * summary_of(baseline(), metric).mean;
  return has_doubled && !flows.empty() ? flows[0].rise_time : std::nullopt;
}

}  // namespace ibccsweep::tuning
