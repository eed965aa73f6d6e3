#include "operate/tune/findings.hpp"

#include "results/index/index.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep::tuning {
namespace {

double mean_of(const Standing& standing, const std::string& metric) {
  return standing.summary(metric).value_or(Summary({0})).mean;
}

}  // namespace

StageFindings::StageFindings(Stage stage, Path directory)
    : stage_(std::move(stage)),
      directory_(std::move(directory)),
      results_(read_results(directory_)),
      standings_(results_) {
  if (!standings_.baselines.empty() && baseline().summary()) return;
  throw Error("there is no result for the settings that the fabric holds now{}",
              standings_.baselines.empty() ? "" : ": " + baseline().trials.back()->reason);
}

Candidate StageFindings::candidate(const Standing& standing) const {
  const std::uint64_t point = standing.slot.point.value_or(0);
  return stage_.candidates.empty() ? results_.latest().space.coordinates(point)
                                   : stage_.candidates.at(point);
}

double StageFindings::victim_factor(const Standing& standing) const {
  return mean_of(standing, "score") / std::max(mean_of(baseline(), "score"), 1e-9);
}

std::vector<const Standing*> StageFindings::harmless_gains() const {
  constexpr double kWorthAChange = 1.1;
  auto order = standings_.ranked();
  // Most of a point's repeats can meet a constraint that their mean does not.
  std::erase_if(order, [&](const Standing* standing) {
    return victim_factor(*standing) < kWorthAChange || worst_gain(*standing) < -stage_.tolerance;
  });
  return order;
}

std::vector<Recommendation::Change> StageFindings::changes(const Standing& standing) const {
  std::vector<Recommendation::Change> all;
  for (const Scenario& scenario : stage_.scenarios) {
    for (const Measure& measure : scenario.measures) {
      if (!standing.summary(measure.metric)) continue;
      all.push_back({measure.name, measure.description, scenario.assumption, measure.metric,
                     mean_of(baseline(), measure.metric), mean_of(standing, measure.metric),
                     measure.ideal});
    }
  }
  return all;
}

double StageFindings::worst_gain(const Standing& standing) const {
  double worst = 0;
  for (const Recommendation::Change& change : changes(standing)) {
    worst = std::min(worst, change.gain());
  }
  return worst;
}

Strings StageFindings::unsettled(const Standing& standing) const {
  Strings names;
  for (const Scenario& scenario : stage_.scenarios) {
    if (const auto settled = standing.summary(scenario.name + "_settled");
        settled && settled->mean < 1 && !scenario.measures.empty()) {
      names.push_back(scenario.measures[0].description +
                      (scenario.assumption.empty() ? "" : " with " + scenario.assumption));
    }
  }
  return names;
}

bool StageFindings::reaches_limit(const Standing& standing) const {
  if (!stage_.space.throttling_limit) return false;
  std::vector<double> last;
  for (const Scenario& scenario : stage_.scenarios) {
    if (scenario.measures.empty() || scenario.measures[0].kind != Measure::Kind::victim ||
        !scenario.assumption.empty()) {
      continue;
    }
    const auto report =
        try_read_file(directory_ / standing.trials.front()->directory() / (scenario.name + ".out"));
    if (!report) continue;
    last.clear();  // the largest hotspot comes last, and is the one that counts
    for (const Values& flow : find_format("flows").parse(*report).rows) {
      if (flow.at("group").text == "senders") {
        last.push_back(to_number(split(flow.at("series_ccti").text, ',').back()).value_or(0));
      }
    }
  }
  return !last.empty() && Summary(last).median >= 0.95 * *stage_.space.throttling_limit;
}

}  // namespace ibccsweep::tuning
