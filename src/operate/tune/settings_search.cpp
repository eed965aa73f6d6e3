#include "operate/tune/settings_search.hpp"

#include <numeric>

#include "operate/tune/constants.hpp"
#include "operate/tune/in_parallel.hpp"

namespace ibccsweep::tuning {
namespace {

/// What one candidate did in one scenario.
struct Term {
  std::size_t scenario = 0;
  double log_gain = 0;
  double penalty = 0;
  double worst_loss = 0;
};

Term term_of(const Appraiser& appraiser, const Candidate& candidate, std::size_t place,
             double targets) {
  const Scenario& scenario = appraiser.scenarios()[place];
  const Remedy remedy = Remedy::tuned(candidate);
  Term term{place};
  for (const Change& change :
       scenario.has_target() ? appraiser.against_today(remedy, scenario) : Changes()) {
    if (change.is_target) term.log_gain += std::log(change.factor()) / targets;
  }
  term.worst_loss =
      loss_of(worst_of(appraiser.confirmed(remedy, scenario, 1, kRepeatsInDoubt.front())));
  term.penalty = kLossPenalty *
                 std::log1p(std::max(term.worst_loss - (kAimedShare * appraiser.tolerance()), 0.0));
  return term;
}

double count_targets(const std::vector<Scenario>& scenarios) {
  double count = 0;
  for (const Scenario& scenario : scenarios) {
    count += static_cast<double>(std::ranges::count_if(scenario.measures, &Measure::is_target));
  }
  return count;
}

double unpublished_penalty(const TuningSpace& space, const Candidate& candidate) {
  return kUnpublishedPenalty *
         static_cast<double>(std::ranges::count_if(space.values(candidate), [&](const auto& value) {
           return space.is_unpublished(value.first, value.second);
         }));
}

}  // namespace

Candidate descendant(const TuningSpace& space, Candidate parent, const Candidate* other,
                     std::mt19937_64& random) {
  constexpr std::array<std::ptrdiff_t, 8> kSteps{-3, -2, -1, -1, 1, 1, 2, 3};
  for (std::size_t axis = 0; other != nullptr && axis < parent.size(); ++axis) {
    if (random() % 2 == 0) parent[axis] = (*other)[axis];
  }
  for (std::uint64_t moves = 1 + (random() % (1 + (parent.size() / 5))); moves > 0; --moves) {
    const std::size_t axis = random() % parent.size();
    const std::ptrdiff_t place =
        static_cast<std::ptrdiff_t>(parent[axis]) + kSteps.at(random() % kSteps.size());
    parent[axis] = std::clamp<std::ptrdiff_t>(place, 0, std::ssize(space.axes[axis].values) - 1);
  }
  return parent;
}

SettingsSearch::SettingsSearch(const TuningSpace& space, const Appraiser& appraiser,
                               std::vector<Candidate> first_guesses, std::uint64_t seed)
    : space_(space), appraiser_(appraiser), untried_(std::move(first_guesses)), random_(seed) {
  std::ranges::reverse(untried_);
}

double SettingsSearch::score_to_beat() const {
  std::vector<double> scores;
  for (const auto& [candidate, rating] : ratings_) {
    if (is_whole(rating)) scores.push_back(rating.score);
  }
  std::ranges::sort(scores, std::greater());
  return scores.size() < kParents ? std::numeric_limits<double>::lowest() : scores[kParents - 1];
}

void SettingsSearch::rate(const std::vector<Candidate>& candidates) {
  const std::vector<Scenario>& scenarios = appraiser_.scenarios();
  // A scenario that an attack has just found is the most likely to stop a candidate.
  records_.resize(scenarios.size(), {.shortfall = 1});
  std::vector<std::size_t> order(scenarios.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t place) {
    return records_[place].shortfall / (1 + scenarios[place].packets);
  });
  double best_possible = 0;
  for (const Record& record : records_) best_possible += record.best_term;
  const double cutoff = score_to_beat();
  const double targets = count_targets(scenarios);

  const auto rated =
      in_parallel<std::pair<Rating, std::vector<Term>>>(candidates.size(), [&](std::size_t number) {
        Rating rating{candidates[number],
                      best_possible - unpublished_penalty(space_, candidates[number])};
        std::vector<Term> terms;
        for (; rating.scenarios < order.size() && rating.score >= cutoff; ++rating.scenarios) {
          const Term& term = terms.emplace_back(
              term_of(appraiser_, rating.candidate, order[rating.scenarios], targets));
          rating.score += term.log_gain - term.penalty - records_[term.scenario].best_term;
          rating.factor *= std::exp(term.log_gain);
          rating.worst_loss = std::max(rating.worst_loss, term.worst_loss);
        }
        if (is_whole(rating)) {
          rating.score -= kIdlePenalty * std::max(std::log(kWantedFactor / rating.factor), 0.0);
        }
        return std::pair(rating, terms);
      });

  constexpr double kMemory = 0.8;
  for (const auto& [rating, terms] : rated) {
    ratings_[rating.candidate] = rating;
    for (const Term& term : terms) {
      Record& record = records_[term.scenario];
      record.best_term = std::max(record.best_term, term.log_gain);
      const double shortfall = std::min(record.best_term - term.log_gain + term.penalty, 1.0);
      record.shortfall = (kMemory * record.shortfall) + ((1 - kMemory) * shortfall);
    }
  }
}

std::vector<SettingsSearch::Rating> SettingsSearch::leaders() {
  // New scenarios only lower a score. So those that have not seen them all matter only while their
  // score so far would put them among the best.
  for (;;) {
    std::vector<Rating> all;
    for (const auto& [candidate, rating] : ratings_) all.push_back(rating);
    std::ranges::stable_sort(all, std::greater(), &Rating::score);
    std::vector<Candidate> open;
    for (const Rating& rating : std::span(all).first(std::min(all.size(), kParents))) {
      if (!is_whole(rating)) open.push_back(rating.candidate);
    }
    if (open.empty()) {
      std::erase_if(all, [&](const Rating& rating) { return !is_whole(rating); });
      return all;
    }
    rate(open);
  }
}

Candidate SettingsSearch::next_candidate(const std::vector<Rating>& parents) {
  if (!untried_.empty()) {
    Candidate guess = std::move(untried_.back());
    untried_.pop_back();
    return guess;
  }
  if (parents.empty()) {
    Candidate any;
    for (const Axis& axis : space_.axes) any.push_back(random_() % axis.values.size());
    return any;
  }
  const auto parent = [&]() -> const Candidate& {
    const std::size_t count = std::min(parents.size(), kParents);
    const std::size_t first = random_() % count;
    return parents[std::min<std::size_t>(first, random_() % count)].candidate;
  };
  const Candidate& first = parent();
  const Candidate* second = random_() % 4 == 0 ? &parent() : nullptr;
  return descendant(space_, first, second, random_);
}

void SettingsSearch::step() {
  // In a small space, all candidates near the best may have been tried.
  constexpr std::size_t kMostTries = 100 * kBatch;
  const std::vector<Rating> parents = leaders();
  std::vector<Candidate> batch;
  for (std::size_t tries = 0; batch.size() < kBatch && tries < kMostTries; ++tries) {
    Candidate candidate = next_candidate(parents);
    if (space_.admits(candidate) && !ratings_.contains(candidate) && !contains(batch, candidate)) {
      batch.push_back(std::move(candidate));
    }
  }
  trials_ += kBatch;
  rate(batch);
}

}  // namespace ibccsweep::tuning
