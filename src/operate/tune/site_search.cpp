#include "operate/tune/site_search.hpp"

#include "operate/tune/device_fit.hpp"
#include "operate/tune/settings_search.hpp"
#include "sweep/search/surrogate.hpp"

namespace ibccsweep::tuning {
namespace {

Features place_of(const TuningSpace& space, const Candidate& candidate) {
  Features place;
  for (const Axis& axis : space.axes) {
    place.push_back(static_cast<double>(candidate[place.size()]) /
                    static_cast<double>(axis.values.size()));
  }
  return place;
}

double distance_between(const Features& one, const Features& other) {
  double squares = 0;
  for (std::size_t axis = 0; axis < one.size(); ++axis) {
    squares += std::pow(one[axis] - other[axis], 2);
  }
  return squares;
}

/// Very bad settings all count alike, so that they do not drown the differences among good ones.
double score_of(const Appraisal& appraisal) {
  const double penalty = kLossPenalty * std::max(appraisal.worst_loss() - kSingleTrialScatter, 0.0);
  return std::max(std::log(appraisal.factor()) - penalty, -1.0);
}

}  // namespace

std::vector<Candidate> spread_out(const TuningSpace& space, const std::vector<Candidate>& pool,
                                  std::size_t count) {
  std::vector<Candidate> chosen;
  std::vector<double> gaps(pool.size(), std::numeric_limits<double>::max());
  while (chosen.size() < count && !pool.empty() && std::ranges::max(gaps) > 0) {
    const Features latest =
        place_of(space, chosen.emplace_back(pool[std::ranges::max_element(gaps) - gaps.begin()]));
    for (std::size_t place = 0; place < pool.size(); ++place) {
      gaps[place] = std::min(gaps[place], distance_between(place_of(space, pool[place]), latest));
    }
  }
  return chosen;
}

void SiteSearch::observe(const Appraisal& measured, bool is_unseen) {
  if (!measured.changes.empty()) {
    measured_.push_back({measured, foretell_(measured.remedy.candidate), is_unseen});
  }
}

double SiteSearch::trust() const {
  const bool has_unseen = std::ranges::any_of(measured_, &Measured::is_unseen);
  Changes on_site;
  Changes in_model;
  for (const Measured& each : measured_) {
    if (each.is_unseen != has_unseen ||
        each.on_site.changes.size() != each.in_model.changes.size()) {
      continue;
    }
    std::ranges::copy(each.on_site.changes, std::back_inserter(on_site));
    std::ranges::copy(each.in_model.changes, std::back_inserter(in_model));
  }
  return explained_by_model(on_site, in_model);
}

std::vector<Candidate> SiteSearch::ranked() const {
  std::vector<Measured> order = measured_;
  std::ranges::stable_sort(order, std::greater(),
                           [](const Measured& each) { return score_of(each.on_site); });
  std::vector<Candidate> candidates;
  for (const Measured& each : order) candidates.push_back(each.on_site.remedy.candidate);
  return candidates;
}

std::vector<Candidate> SiteSearch::next_batch(std::vector<Candidate> hints) {
  constexpr int kFittingSteps = 20;
  const std::vector<Candidate> known = ranked();
  if (known.empty()) return {};
  for (std::size_t child = 0; child < 3 * kSiteBatch; ++child) {
    hints.push_back(
        descendant(space_, known[child % std::min(known.size(), kParents)], nullptr, random_));
  }
  const double weight = trust();
  std::vector<Features> places;
  std::vector<double> surprises;
  for (const Measured& each : measured_) {
    places.push_back(place_of(space_, each.on_site.remedy.candidate));
    surprises.push_back(score_of(each.on_site) - (weight * score_of(each.in_model)));
  }
  Surrogate surrogate(space_.axes.size());
  surrogate.tune(places, surprises, kFittingSteps);
  surrogate.fit(places, surprises);

  std::map<Candidate, double> hopes;
  for (const Candidate& candidate : hints) {
    if (!space_.admits(candidate) || contains(known, candidate) || hopes.contains(candidate)) {
      continue;
    }
    const auto [mean, deviation] =
        surrogate.predict(std::array{place_of(space_, candidate)}).front();
    hopes[candidate] = (weight * score_of(foretell_(candidate))) + mean + deviation;
  }
  std::vector<Candidate> batch;
  for (const auto& [candidate, hope] : hopes) batch.push_back(candidate);
  std::ranges::stable_sort(batch, std::greater(),
                           [&](const Candidate& candidate) { return hopes.at(candidate); });
  batch.resize(std::min(batch.size(), kSiteBatch));
  return batch;
}

}  // namespace ibccsweep::tuning
