#include "sweep/search/adaptive_model.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "support/hash.hpp"

namespace ibccsweep {
namespace {

constexpr std::size_t kOpeningMoves = 10;
constexpr std::size_t kHintedOpenings = 4;
constexpr std::size_t kMostFitted = 250;  // the work grows with its cube
constexpr std::size_t kRandomCandidates = 700;

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double expected_improvement(Surrogate::Belief belief, double best) {
  const double z = (belief.mean - best) / belief.deviation;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return belief.deviation * ((z * normal_below(z)) + density);
}

/// Maps merits to 0..1 so that differences among the best count most. All merits below the median
/// map to 0, since a search need not tell them apart.
std::vector<double> stretched(const std::vector<double>& merits) {
  std::vector<double> sorted = merits;
  std::ranges::sort(sorted);
  const double floor = sorted[(sorted.size() - 1) / 2];
  const double span = sorted.back() - floor;
  std::vector<double> values;
  for (const double merit : merits) {
    double size = merit < floor ? 0 : 1;
    if (span > 0) size *= std::abs(merit - floor) / span;
    values.push_back(size * std::sqrt(size));
  }
  return values;
}

/// The indices of `values`, the highest first.
std::vector<std::size_t> descending(const std::vector<double>& values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return values[i]; });
  return order;
}

/// Thins a long history to kMostFitted points: half are the best, and half a sample of the rest.
void thin_out(std::vector<Features>& places, std::vector<double>& values) {
  if (values.size() <= kMostFitted) return;
  const auto order = descending(values);
  constexpr std::size_t kHalf = kMostFitted / 2;
  std::vector<Features> kept_places;
  std::vector<double> kept_values;
  for (std::size_t i = 0; i < kMostFitted; ++i) {
    const std::size_t at =
        order[i < kHalf ? i : kHalf + ((i - kHalf) * (order.size() - kHalf) / kHalf)];
    kept_places.push_back(places[at]);
    kept_values.push_back(values[at]);
  }
  places = std::move(kept_places);
  values = std::move(kept_values);
}

}  // namespace

AdaptiveModel::AdaptiveModel(const Campaign& campaign, const Grid& grid,
                             std::span<const Hint> hints)
    : campaign_(campaign),
      grid_(grid),
      feature_map_(campaign),
      sequence_(campaign.sweep.space, campaign.schedule.search.seed),
      surrogate_(feature_map_.of(0).size() + (hints.empty() ? 0 : 1)),
      feasibility_(surrogate_.features()) {
  if (hints.empty()) return;
  std::vector<double> merits;
  for (const Hint& hint : hints) merits.push_back(hint.merit);
  const auto values = stretched(merits);
  for (const std::size_t i : descending(merits)) {
    hints_.emplace_back(feature_map_.of(hints[i].axes), values[i]);
    constexpr std::size_t kMostHinted = 200;
    const auto point = hinted_points_.size() < kMostHinted
                           ? campaign.sweep.space.find_point(hints[i].axes)
                           : std::nullopt;
    if (point) hinted_points_.push_back(*point);
  }
}

/// The hints are one more feature, so the fit learns how far to trust them, down to not at all.
double AdaptiveModel::hint_at(const Features& features) const {
  double nearest = std::numeric_limits<double>::max();
  double value = 0;
  for (const auto& [place, merit] : hints_) {
    double distance = 0;
    for (std::size_t f = 0; f < place.size(); ++f) {
      distance += (place[f] - features[f]) * (place[f] - features[f]);
    }
    if (distance < nearest) std::tie(nearest, value) = std::pair(distance, merit);
  }
  return value;
}

const AdaptiveModel::Description& AdaptiveModel::describe(std::uint64_t point) {
  const auto [known, is_new] = descriptions_.try_emplace(point);
  Description& description = known->second;
  if (!is_new) return description;
  const Values axes = campaign_.sweep.space.at(point);
  description.features = feature_map_.of(axes);
  if (!hints_.empty()) description.features.push_back(hint_at(description.features));
  if (feature_map_.is_inert(axes)) {
    description.inert_kind = baseline_key(campaign_.sweep.space, axes, Baseline::cc_off);
  }
  return description;
}

bool AdaptiveModel::is_fresh(std::uint64_t point) const {
  return grid_.admits(point) && !observed_.contains(point);
}

bool AdaptiveModel::is_informative(std::uint64_t point) {
  if (!is_fresh(point)) return false;
  const auto& kind = describe(point).inert_kind;
  return !kind || !inert_kinds_.contains(*kind);
}

void AdaptiveModel::observe(const Observation& observation) {
  const Description& description = describe(observation.point);
  if (description.inert_kind && observation.merit) inert_kinds_.insert(*description.inert_kind);
  if (observed_.insert(observation.point).second) {
    observations_.push_back(observation);
    places_.push_back(description.features);

  } else {
    *std::ranges::find(observations_, observation.point, &Observation::point) = observation;
  }
  targets_ = targets();
  const std::size_t count = observations_.size();
  if (count < kOpeningMoves || count > kMostFitted) return;
  const int steps = count == kOpeningMoves ? 20 : std::clamp(200 / static_cast<int>(count), 1, 4);
  surrogate_.tune(places_, targets_, steps);
  if (const auto [places, margins] = known_margins(); !margins.empty()) {
    feasibility_.tune(places, margins, steps);
  }
}

/// Returns the margins of the observed points, scaled so that the first few percent on either side
/// of a constraint's edge count most. Returns none until a point has broken a constraint.
std::pair<std::vector<Features>, std::vector<double>> AdaptiveModel::known_margins() const {
  constexpr double kNearTheEdge = 0.02;
  std::vector<Features> places;
  std::vector<double> margins;
  for (std::size_t i = observations_.size(); i-- > 0 && margins.size() < kMostFitted;) {
    if (const auto margin = observations_[i].margin) {
      places.push_back(places_[i]);
      margins.push_back(std::asinh(*margin / kNearTheEdge));
    }
  }
  if (margins.empty() || std::ranges::min(margins) >= 0) return {};
  return {places, margins};
}

/// Returns the values to fit. A failed point gets 0, and the best feasible point 1. An infeasible
/// point that scores higher gets up to 2, so that the fit sees the slope towards the constraint.
std::vector<double> AdaptiveModel::targets() const {
  std::optional<double> best;
  double worst = std::numeric_limits<double>::max();
  for (const Observation& seen : observations_) {
    if (seen.merit) worst = std::min(worst, *seen.merit);
    if (seen.feasible) best = std::max(best, seen.merit);
  }
  std::vector<double> merits;
  for (const Observation& seen : observations_) {
    merits.push_back(std::min(seen.merit.value_or(worst), best.value_or(worst)));
  }
  std::vector<double> values = stretched(merits);
  std::ranges::sort(merits);
  const double span = merits.back() - merits[(merits.size() - 1) / 4];
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto merit = observations_[i].merit;
    if (!merit) values[i] = 0;
    if (span > 0 && merit > merits.back()) {
      values[i] += std::min((*merit - merits.back()) / span, 1.0);
    }
  }
  return values;
}

/// Every chance is 1 until a point has broken a constraint.
std::vector<double> AdaptiveModel::chances_of_feasibility(
    const std::vector<std::uint64_t>& points) {
  std::vector<double> chances(points.size(), 1);
  const auto [places, margins] = known_margins();
  if (margins.empty()) return chances;
  feasibility_.fit(places, margins);
  std::ranges::transform(
      feasibility_.predict(places_of(points)), chances.begin(),
      [](Surrogate::Belief belief) { return normal_below(belief.mean / belief.deviation); });
  return chances;
}

std::vector<Features> AdaptiveModel::places_of(const std::vector<std::uint64_t>& points) {
  std::vector<Features> places;
  for (const std::uint64_t point : points) places.push_back(describe(point).features);
  return places;
}

std::vector<std::uint64_t> AdaptiveModel::leaders() {
  std::vector<std::uint64_t> points;
  for (const Observation& seen : observations_) {
    if (seen.merit && seen.feasible) points.push_back(seen.point);
  }
  if (points.empty()) return points;
  std::vector<Features> places = places_;
  std::vector<double> values = targets_;
  thin_out(places, values);
  surrogate_.fit(places, values);

  std::vector<double> means;
  for (const Surrogate::Belief& belief : surrogate_.predict(places_of(points))) {
    means.push_back(belief.mean);
  }
  std::vector<std::uint64_t> ranked;
  for (const std::size_t i : descending(means)) ranked.push_back(points[i]);
  return ranked;
}

std::optional<std::uint64_t> AdaptiveModel::initial_point() {
  const auto informative = [this](std::uint64_t point) { return is_informative(point); };
  if (observations_.size() < kHintedOpenings) {
    const auto hinted = std::ranges::find_if(hinted_points_, informative);
    if (hinted != hinted_points_.end()) return *hinted;
  }
  if (const auto point = sequence_.next(informative)) return point;
  return HaltonSequence(campaign_.sweep.space, campaign_.schedule.search.seed)
      .next([this](std::uint64_t point) { return is_fresh(point); });
}

/// Returns the points to choose from: a random sample, the best hinted points, and the points near
/// the leaders, which differ by up to kReach values on one axis or by one value on two.
std::vector<std::uint64_t> AdaptiveModel::candidates(
    const std::vector<std::uint64_t>& best_so_far) {
  constexpr std::size_t kSurrounded = 5;
  constexpr std::size_t kReach = 8;
  const Space& space = campaign_.sweep.space;
  std::set<std::uint64_t> points(hinted_points_.begin(), hinted_points_.end());
  const Shuffle shuffle(space.size(), mix(observations_.size(), campaign_.schedule.search.seed));
  const std::uint64_t most_draws = std::min<std::uint64_t>(space.size(), 50 * kRandomCandidates);
  for (std::uint64_t draw = 0, taken = 0; draw < most_draws && taken < kRandomCandidates; ++draw) {
    if (const std::uint64_t point = shuffle[draw]; is_fresh(point) && points.insert(point).second) {
      ++taken;
    }
  }

  const auto for_each_near = [&](Space::Coordinates place, std::size_t d, std::size_t reach,
                                 const auto& visit) {
    const std::size_t last = std::min(place[d] + reach, space.shape()[d] - 1);
    for (place[d] -= std::min(place[d], reach); place[d] <= last; ++place[d]) visit(place);
  };
  const auto add = [&](const Space::Coordinates& place) { points.insert(space.number(place)); };
  for (const std::uint64_t leader :
       std::span(best_so_far).first(std::min(best_so_far.size(), kSurrounded))) {
    const Space::Coordinates centre = space.coordinates(leader);
    for (std::size_t d = 0; d < centre.size(); ++d) {
      for_each_near(centre, d, kReach, add);
      for (std::size_t e = 0; e < d; ++e) {
        for_each_near(centre, d, 1,
                      [&](const Space::Coordinates& moved) { for_each_near(moved, e, 1, add); });
      }
    }
  }
  std::erase_if(points, [this](std::uint64_t point) { return !is_informative(point); });
  return {points.begin(), points.end()};
}

std::optional<std::uint64_t> AdaptiveModel::next() {
  if (observations_.size() < kOpeningMoves) return initial_point();
  const auto best_so_far = leaders();
  const auto points = candidates(best_so_far);
  const bool flat = std::ranges::adjacent_find(targets_, std::not_equal_to()) == targets_.end();
  if (best_so_far.empty() || points.empty() || flat) return initial_point();

  const double best = surrogate_.predict(places_of({best_so_far.front()})).front().mean;
  std::vector<double> gains = chances_of_feasibility(points);
  for (auto gain = gains.begin(); const auto& belief : surrogate_.predict(places_of(points))) {
    *gain++ *= expected_improvement(belief, best);
  }
  return points[std::ranges::max_element(gains) - gains.begin()];
}

}  // namespace ibccsweep
