#include "results/analysis/verdict.hpp"

#include <cmath>

#include "support/number.hpp"

namespace ibccsweep {
namespace {

/// Estimates the noise of one trial from all points that have several. It is used for the points
/// that have only one trial.
std::optional<Summary> pooled_noise(const Standings& standings) {
  Summary pooled({0});
  long double squares = 0;
  for (const auto& [point, standing] : standings.points) {
    const auto summary = standing.summary();
    if (!summary) continue;
    pooled.count += summary->count - 1;
    squares += summary->variance * static_cast<double>(summary->count - 1);
  }
  if (pooled.count < 2) return std::nullopt;
  pooled.variance = squares / static_cast<double>(pooled.count - 1);
  return pooled;
}

/// Turns a single trial into a sample whose mean is as uncertain as one value with that `noise`.
Summary with_noise(Summary summary, const std::optional<Summary>& noise) {
  if (summary.count > 1 || !noise) return summary;
  summary.count = noise->count;
  summary.variance = noise->variance * static_cast<double>(noise->count);
  return summary;
}

}  // namespace

Conclusion::Conclusion(const Standings& standings) : ranked(standings.ranked()) {
  choose_winner(standings);
  compare_with_baseline(standings);
  find_ties(standings);
}

void Conclusion::choose_winner(const Standings& standings) {
  const auto consider = [&](const Standing& standing, const Summary& summary) {
    ++rivals;
    if (score && standings.direction * summary.mean <= standings.direction * score->mean) return;
    winner = &standing;
    score = summary;
  };
  // A confirmation counts only if it is whole, or it would favour the leader that happened to go
  // first.
  bool whole = true;
  std::size_t most_rounds = 0;
  for (const std::uint64_t point : standings.run_again) {
    const Standing& standing = standings.points.at(point);
    if (standings.is_refuted(standing)) continue;
    most_rounds =
        std::max(most_rounds, standing.confirmation(standings.confirmation_start).trials.size());
  }
  for (const std::uint64_t point : standings.run_again) {
    const Standing& standing = standings.points.at(point);
    const Standing fresh = standing.confirmation(standings.confirmation_start);
    const bool was_dropped = fresh.trials.size() + 1 < most_rounds;
    whole = whole && (was_dropped || fresh.trials.size() > 1);
    if (standings.is_refuted(standing)) {
      refuted.push_back(&standing);
    } else if (was_dropped) {
      ++rivals;
    } else if (const auto summary = fresh.summary()) {
      consider(standing, *summary);
    }
  }
  confirmed = whole && winner != nullptr;
  if (confirmed) return;

  const auto holds_up = [&](const Standing* standing) { return !contains(refuted, standing); };
  if (const auto first = std::ranges::find_if(ranked, holds_up); first != ranked.end()) {
    winner = *first;
    score = winner->summary();
    rivals = std::ranges::count_if(ranked, holds_up);
    return;
  }

  if (std::ranges::any_of(standings.points,
                          [](const auto& entry) { return entry.second.summary().has_value(); })) {
    throw Error(
        "no point meets the constraints under subject_to, or those that did failed when they were "
        "run again; see `list` for each point's figures");
  }
  throw InputError(
      "no point has a score; see `list` for failures, or give the campaign an objective and run "
      "`ibccsweep reparse`");
}

void Conclusion::compare_with_baseline(const Standings& standings) {
  for (const Baseline kind : {Baseline::cc_off, Baseline::current}) {
    const Standing* candidate = standings.baseline_for(winner->slot.axes, kind);
    if (baseline == nullptr && candidate != nullptr && candidate->summary()) baseline = candidate;
  }
  if (baseline == nullptr || !score) return;
  // The baseline trials that ran in turns with the leaders are used, so that drift cannot pass for
  // a gain.
  baseline_score =
      confirmed ? baseline->confirmation(standings.confirmation_start).summary() : std::nullopt;
  if (!baseline_score || baseline_score->count < 2) baseline_score = baseline->summary();
  if (!baseline_score) return;

  const Standard standard{.rivals = rivals};
  judgement = judge({*baseline_score, *score, standings.direction}, standard);
  if (!std::isfinite(judgement->gain)) {
    throw InputError(
        "the best score, {:.4g}, and the baseline's, {:.4g}, are too far apart to subtract; divide "
        "the objective by a large number, and run `ibccsweep reparse`",
        score->mean, baseline_score->mean);
  }
  // A single trial is assumed to be as noisy as the baseline. It may be noisier, so that can rule a
  // gain out, but cannot prove one.
  const Judgement hopeful =
      judge({*baseline_score, with_noise(*score, baseline_score), standings.direction}, standard);
  if (judgement->gain <= 0 || (hopeful.p_value && !hopeful.is_beyond_chance)) {
    outcome = Outcome::no_better;
  } else if (judgement->is_beyond_chance) {
    outcome = Outcome::better;
  }
}

void Conclusion::find_ties(const Standings& standings) {
  if (!score) return;
  const auto noise = pooled_noise(standings);
  for (const Standing* other : ranked) {
    const auto summary = other->summary();
    if (other == winner || !summary || contains(refuted, other)) continue;
    const Judgement lead =
        judge({with_noise(*summary, noise), with_noise(*score, noise), standings.direction}, {});
    if (lead.gain > 0 && lead.is_beyond_chance) {
      behind.push_back(other);
    } else if (lead.gain <= 0 || lead.p_value) {
      ties.push_back(other);
    }
  }
}

std::vector<std::pair<std::string, double>> axis_shares(const Standings& standings) {
  std::vector<std::pair<const Values*, double>> means;
  for (const auto& [point, standing] : standings.points) {
    if (const auto score = standing.summary()) means.emplace_back(&standing.slot.axes, score->mean);
  }
  std::vector<std::pair<std::string, double>> shares;
  for (const Axis& axis : standings.space.axes()) {
    std::map<std::string, std::vector<double>> by_value;
    for (const auto& [axes, mean] : means) by_value[axes->at(axis.name).text].push_back(mean);
    std::vector<std::vector<double>> groups;
    for (auto& [value, scores] : by_value) groups.push_back(std::move(scores));
    if (std::ranges::any_of(groups, [](const auto& group) { return group.size() > 1; })) {
      shares.emplace_back(axis.name, explained_share(groups));
    }
  }
  std::ranges::stable_sort(shares, std::greater(), [](const auto& share) { return share.second; });
  return shares;
}

std::vector<const Standing*> pareto_front(const Standings& standings,
                                          const std::vector<Metric>& aims) {
  using Placed = std::pair<std::vector<double>, const Standing*>;
  std::vector<Placed> all;
  for (const auto& [point, standing] : standings.points) {
    std::vector<double> merits;
    for (const Metric& aim : aims) {
      if (const auto summary = standing.summary(aim.name)) {
        merits.push_back(aim.direction * significant(summary->mean));
      }
    }
    if (merits.size() == aims.size() && standing.feasible()) all.emplace_back(merits, &standing);
  }
  // In this order, only an earlier point can beat a later one. Of equal points, only the first is
  // kept.
  std::ranges::stable_sort(all, std::greater(), &Placed::first);
  std::vector<Placed> front;
  for (const Placed& candidate : all) {
    const auto covers = [&](const Placed& other) {
      return std::ranges::equal(other.first, candidate.first, std::greater_equal());
    };
    if (std::ranges::none_of(front, covers)) front.push_back(candidate);
  }
  std::vector<const Standing*> points;
  for (const auto& [merits, standing] : front) points.push_back(standing);
  return points;
}

}  // namespace ibccsweep
