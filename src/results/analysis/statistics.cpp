#include "results/analysis/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace ibccsweep {
namespace {

namespace stats = boost::math::statistics;

constexpr double kTail = 0.025;

/// This type holds the squares and sums of any doubles without overflow.
using Wide = long double;

/// By default Boost computes in long double, which takes several times as long.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// A number that does not fit becomes the largest double of its sign.
double narrowed(Wide number) {
  constexpr Wide kLargest = std::numeric_limits<double>::max();
  return static_cast<double>(std::clamp(number, -kLargest, kLargest));
}

double critical_t(double freedom, double tail) {
  return quantile(complement(StudentsT(freedom), tail));
}

double two_sided_p(Wide difference, Wide error, double freedom) {
  if (error == 0) return difference == 0 ? 1 : 0;
  constexpr Wide kCertain = 1e100;  // its square still fits
  const Wide t = std::min(std::abs(difference) / error, kCertain);
  return 2 * cdf(complement(StudentsT(freedom), narrowed(t)));
}

double mean_of_sample(std::span<const double> values) {
  const double mean = stats::mean(values.begin(), values.end());
  if (std::isfinite(mean)) return mean;
  return narrowed(std::accumulate(values.begin(), values.end(), Wide{0}) / values.size());
}

double median_of_sample(std::vector<double>& values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  if (values.size() % 2 == 1) return *upper;
  return std::midpoint(*std::max_element(values.begin(), upper), *upper);
}

/// The sum of the products of the deviations from the means.
Wide co_moment(std::span<const double> first, std::span<const double> second) {
  const Wide first_mean = mean_of_sample(first);
  const Wide second_mean = mean_of_sample(second);
  Wide sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    sum += (first[i] - first_mean) * (second[i] - second_mean);
  }
  return sum;
}

std::vector<double> mid_ranks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (last - sorted.begin())));
  }
  return ranks;
}

}  // namespace

Summary::Summary(std::vector<double> values)
    : count(values.size()),
      mean(mean_of_sample(values)),
      variance(count > 1 ? co_moment(values, values) / static_cast<double>(count - 1) : 0) {
  median = median_of_sample(values);
}

std::optional<Interval> Summary::interval() const {
  if (count < 2) return std::nullopt;
  const auto size = static_cast<double>(count);
  const Wide half = critical_t(size - 1, kTail) * std::sqrt(variance / size);
  return Interval{narrowed(mean - half), narrowed(mean + half)};
}

std::optional<Contrast> Contrast::between(const Summary& first, const Summary& second) {
  if (first.count < 2 || second.count < 2) return std::nullopt;
  const Wide a = first.variance / static_cast<double>(first.count);
  const Wide b = second.variance / static_cast<double>(second.count);
  const double share = a + b > 0 ? narrowed(a / (a + b)) : 0;
  const double freedom = 1 / ((share * share / static_cast<double>(first.count - 1)) +
                              ((1 - share) * (1 - share) / static_cast<double>(second.count - 1)));
  return Contrast(Wide{first.mean} - second.mean, std::sqrt(a + b), freedom);
}

double Contrast::p_value() const { return two_sided_p(difference_, error_, freedom_); }

Interval Contrast::interval(std::size_t rivals) const {
  return {
      narrowed(difference_ - (error_ * critical_t(freedom_, kTail / static_cast<double>(rivals)))),
      narrowed(difference_ + (error_ * critical_t(freedom_, kTail)))};
}

std::vector<double> adjusted(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> result(p_values.size());
  double highest = 0;
  for (std::size_t left = order.size(); const std::size_t i : order) {
    result[i] = highest = std::clamp(static_cast<double>(left--) * p_values[i], highest, 1.0);
  }
  return result;
}

std::optional<double> rank_correlation(std::span<const double> first,
                                       std::span<const double> second) {
  if (first.size() < 3) return std::nullopt;
  const auto a = mid_ranks(first);
  const auto b = mid_ranks(second);
  const Wide scale = std::sqrt(co_moment(a, a) * co_moment(b, b));
  return scale > 0 ? std::optional(narrowed(co_moment(a, b) / scale)) : std::nullopt;
}

Trend trend_of(std::span<const double> times, std::span<const double> values) {
  const Wide spread = co_moment(times, times);
  const Wide slope = co_moment(times, values) / spread;
  Trend trend{narrowed(slope * (times.back() - times.front()))};
  if (times.size() < 3) return trend;
  const auto freedom = static_cast<double>(times.size() - 2);
  const Wide residual = std::max(co_moment(values, values) - (slope * slope * spread), Wide{0});
  trend.p_value = two_sided_p(slope, std::sqrt(residual / freedom / spread), freedom);
  return trend;
}

double explained_share(const std::vector<std::vector<double>>& groups) {
  std::vector<double> all;
  Wide within = 0;
  for (const auto& group : groups) {
    all.insert(all.end(), group.begin(), group.end());
    within += co_moment(group, group);
  }
  const Wide total = all.empty() ? 0 : co_moment(all, all);
  if (total <= 0) return 0;
  const Wide chance =
      all.size() > groups.size() ? within / static_cast<double>(all.size() - groups.size()) : 0;
  return std::clamp(narrowed((total - within - (static_cast<double>(groups.size() - 1) * chance)) /
                             (total + chance)),
                    0.0, 1.0);
}

}  // namespace ibccsweep
