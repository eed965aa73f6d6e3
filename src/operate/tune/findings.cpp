#include "operate/tune/findings.hpp"

#include <ranges>

#include "results/index/index.hpp"
#include "workload/parsers/output.hpp"

namespace ibccsweep::tuning {
namespace {

double mean_of(const Standing& standing, const std::string& metric) {
  return standing.summary(metric).value_or(Summary({0})).mean;
}

std::vector<double> series_in(const Values& flow, const std::string& name) {
  std::vector<double> series;
  for (const auto& text : split(flow.at(name).text, ',')) {
    series.push_back(to_number(text).value_or(0));
  }
  return series;
}

}  // namespace

StageFindings::StageFindings(Stage stage, Path directory)
    : stage_(std::move(stage)),
      directory_(std::move(directory)),
      results_(read_results(directory_)),
      standings_(results_) {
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

double StageFindings::victim_factor(const Standing& standing) const {
  return mean_of(standing, "score") / std::max(mean_of(baseline(), "score"), 1e-9);
}

std::vector<const Standing*> StageFindings::harmless_gains() const {
  auto order = standings_.ranked();
  // Most of a point's repeats can meet a constraint that their mean does not.
  std::erase_if(order, [&](const Standing* standing) {
    return victim_factor(*standing) < kWorthAChange || worst_gain(*standing) < -stage_.tolerance;
  });
  return order;
}

std::vector<Recommendation::Change> StageFindings::changes(const Standing& from,
                                                           const Standing& to) const {
  std::vector<Recommendation::Change> all;
  for (const Scenario& scenario : stage_.scenarios) {
    for (const Measure& measure : scenario.measures) {
      if (!to.summary(measure.metric)) continue;
      all.push_back({measure.name, measure.description, scenario.assumption, measure.metric,
                     mean_of(from, measure.metric), mean_of(to, measure.metric), measure.ideal});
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

const Scenario& StageFindings::widest_hotspot() const {
  return *std::ranges::find_if(
      stage_.scenarios | std::views::reverse, [](const Scenario& scenario) {
        return !scenario.measures.empty() && scenario.measures[0].kind == Measure::Kind::victim &&
               scenario.assumption.empty();
      });
}

std::vector<Values> StageFindings::flows_of(const Standing& standing, const Scenario& scenario,
                                            std::string_view group) const {
  const auto report =
      try_read_file(directory_ / standing.trials.front()->directory() / (scenario.name + ".out"));
  if (!report) return {};
  std::vector<Values> flows = find_format("flows").parse(*report).rows;
  std::erase_if(flows, [&](const Values& flow) { return flow.at("group").text != group; });
  return flows;
}

bool StageFindings::reaches_limit(const Standing& standing) const {
  if (!stage_.space.throttling_limit) return false;
  std::vector<double> last;
  for (const Values& flow : flows_of(standing, widest_hotspot(), "senders")) {
    last.push_back(series_in(flow, "series_ccti").back());
  }
  return !last.empty() && Summary(last).median >= 0.95 * *stage_.space.throttling_limit;
}

std::optional<Seconds> StageFindings::time_to_free(const Standing& standing,
                                                   const Scenario& hotspot) const {
  const auto flows = flows_of(standing, hotspot, "victim");
  const std::string& metric = hotspot.measures[0].metric;
  const double before = mean_of(baseline(), metric);
  const double after = mean_of(standing, metric);
  if (flows.empty() || after < 2 * before) return std::nullopt;
  const std::vector<double> rates = series_in(flows[0], "series_gbps");
  const auto freed =
      std::ranges::find_if(rates, [&](double rate) { return rate >= (before + after) / 2; });
  return Seconds(flows[0].at("interval_s").number.value_or(0)) * (1 + (freed - rates.begin()));
}

}  // namespace ibccsweep::tuning
