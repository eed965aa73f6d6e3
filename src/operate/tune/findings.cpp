#include "operate/tune/findings.hpp"

#include "operate/tune/constants.hpp"

namespace ibccsweep::tuning {

StageFindings::StageFindings(ScenarioCampaign stage, Results results, double tolerance)
    : stage_(std::move(stage)),
      results_(std::move(results)),
      standings_(results_),
      standard_{.tolerance = tolerance, .looks = kRoundsToJudgeAfter.size()} {
  if (changes(Remedy::today(), Remedy::today()).empty()) {
    const Standing* now = standing(Remedy::today());
    throw Error("there is no result for the settings that the fabric holds now{}",
                now == nullptr ? "" : ": " + now->trials.back()->reason);
  }
  is_today_worse_than_off_ =
      factor_of_targets(changes(Remedy::today(), Remedy::off())) > 1 + kAsGood;
}

const Standing* StageFindings::standing(const Remedy& remedy) const {
  for (std::uint64_t number = 0; number < stage_.points.size(); ++number) {
    const auto& [candidate, level, is_spare] = stage_.points[number];
    if ((level != 0) != remedy.moves_storage) continue;
    if (remedy.cc != Remedy::Cc::tuned) {
      return standings_.baseline_for(
          results_.latest().space.at(number),
          remedy.cc == Remedy::Cc::off ? Baseline::cc_off : Baseline::current);
    }
    if (candidate == remedy.candidate && standings_.points.contains(number)) {
      return &standings_.points.at(number);
    }
  }
  return nullptr;
}

Changes StageFindings::changes(const Remedy& from, const Remedy& to) const {
  const Standing* first = standing(from);
  const Standing* second = standing(to);
  if (first == nullptr || second == nullptr) return {};
  Changes all;
  std::vector<BeforeAndAfter> figures;
  for (const Scenario& scenario : stage_.scenarios) {
    for (const Measure& measure : scenario.measures) {
      const auto before = first->summary(scenario.metric_of(measure));
      const auto after = second->summary(scenario.metric_of(measure));
      if (!before || !after) return {};
      all.push_back(change_of(scenario, measure, before->mean, after->mean));
      all.back().makes_room = measure.makes_room;
      figures.push_back({*before, *after, all.back().metric.direction});
    }
  }
  for (auto change = all.begin(); const Judgement& judgement : judge(figures, standard_)) {
    change->judgement = judgement;
    change++->is_measured = true;
  }
  return all;
}

Changes StageFindings::losses(const Remedy& remedy) const {
  Changes all = changes(Remedy::today(), remedy);
  if (!is_today_worse_than_off_ || all.empty()) return all;
  const Changes against_off = changes(Remedy::off(), remedy);
  for (std::size_t place = 0; const Scenario& scenario : stage_.scenarios) {
    for (const std::size_t end = place + scenario.measures.size(); place < end; ++place) {
      if (scenario.origin != Scenario::Origin::traffic_file) all[place] = against_off[place];
    }
  }
  return all;
}

StageFindings::Assessment StageFindings::assess(const Remedy& remedy) const {
  const Appraisal appraisal{remedy, changes(Remedy::today(), remedy), losses(remedy)};
  if (!appraisal.has_gain()) return Assessment::fails;
  // A setting under which traffic sometimes stalls is the most harmful kind.
  const auto failures = [&](const Remedy& of) {
    return std::ranges::count_if(standing(of)->trials, &Trial::has_failed);
  };
  if (failures(remedy) > failures(Remedy::today())) return Assessment::fails;

  bool is_clear = appraisal.best_target().judgement.is_beyond_chance;
  for (const Change& change : appraisal.losses) {
    const auto& interval = change.judgement.interval;
    const bool is_negligible = change.metric.unit == MetricUnit::microseconds && interval &&
                               -interval->low < kNegligibleMicroseconds;
    if (change.judgement.ruling == Ruling::real_loss && loss_of(change) > 0) {
      return Assessment::fails;
    }
    is_clear = is_clear && (change.judgement.is_harmless || is_negligible || change.makes_room);
  }
  return is_clear ? Assessment::passes : Assessment::too_noisy;
}

Appraisal StageFindings::appraise(const Remedy& remedy) const {
  return {remedy, changes(Remedy::today(), remedy), losses(remedy), true,
          assess(remedy) == Assessment::passes};
}

std::optional<std::string> StageFindings::describe_failures() const {
  const auto first = std::ranges::find_if(results_.trials, &Trial::has_failed);
  if (first == results_.trials.end()) return std::nullopt;
  return fmt::format("{} failed on the site. The first was trial {}: {}",
                     counted(std::ranges::count_if(results_.trials, &Trial::has_failed), "trial"),
                     first->number, first->complaint());
}

}  // namespace ibccsweep::tuning
