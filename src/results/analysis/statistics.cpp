#include "results/analysis/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ibccsweep {
namespace {

namespace stats = boost::math::statistics;

constexpr double kTail = 0.025;

double critical_t(double freedom, double tail) {
  return quantile(complement(boost::math::students_t(freedom), tail));
}

double two_sided_p(double difference, double error, double freedom) {
  if (error == 0) return difference == 0 ? 1 : 0;
  return 2 * cdf(complement(boost::math::students_t(freedom), std::abs(difference) / error));
}

/// The sum of the products of the deviations from the means.
double co_moment(std::span<const double> first, std::span<const double> second) {
  const double first_mean = stats::mean(first.begin(), first.end());
  const double second_mean = stats::mean(second.begin(), second.end());
  double sum = 0;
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
      mean(stats::mean(values)),
      variance(count > 1 ? co_moment(values, values) / static_cast<double>(count - 1) : 0) {
  median = stats::median(values);
}

std::optional<Interval> Summary::interval() const {
  if (count < 2) return std::nullopt;
  const auto size = static_cast<double>(count);
  const double half = critical_t(size - 1, kTail) * std::sqrt(variance / size);
  return Interval{mean - half, mean + half};
}

std::optional<Contrast> Contrast::between(const Summary& first, const Summary& second) {
  if (first.count < 2 || second.count < 2) return std::nullopt;
  const double a = first.variance / static_cast<double>(first.count);
  const double b = second.variance / static_cast<double>(second.count);
  const double share = a + b > 0 ? a / (a + b) : 0;
  const double freedom = 1 / ((share * share / static_cast<double>(first.count - 1)) +
                              ((1 - share) * (1 - share) / static_cast<double>(second.count - 1)));
  return Contrast(first.mean - second.mean, std::sqrt(a + b), freedom);
}

double Contrast::p_value() const { return two_sided_p(difference_, error_, freedom_); }

Interval Contrast::interval(std::size_t rivals) const {
  return {difference_ - (error_ * critical_t(freedom_, kTail / static_cast<double>(rivals))),
          difference_ + (error_ * critical_t(freedom_, kTail))};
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
  const double scale = std::sqrt(co_moment(a, a) * co_moment(b, b));
  return scale > 0 ? std::optional(co_moment(a, b) / scale) : std::nullopt;
}

Trend trend_of(std::span<const double> times, std::span<const double> values) {
  const double spread = co_moment(times, times);
  const double slope = co_moment(times, values) / spread;
  Trend trend{slope * (times.back() - times.front())};
  if (times.size() < 3) return trend;
  const auto freedom = static_cast<double>(times.size() - 2);
  const double residual = std::max(co_moment(values, values) - (slope * slope * spread), 0.0);
  trend.p_value = two_sided_p(slope, std::sqrt(residual / freedom / spread), freedom);
  return trend;
}

double explained_share(const std::vector<std::vector<double>>& groups) {
  std::vector<double> all;
  double within = 0;
  for (const auto& group : groups) {
    all.insert(all.end(), group.begin(), group.end());
    within += co_moment(group, group);
  }
  const double total = all.empty() ? 0 : co_moment(all, all);
  if (total <= 0) return 0;
  const double chance =
      all.size() > groups.size() ? within / static_cast<double>(all.size() - groups.size()) : 0;
  return std::clamp(
      (total - within - (static_cast<double>(groups.size() - 1) * chance)) / (total + chance), 0.0,
      1.0);
}

}  // namespace ibccsweep
